package io.dueloop.sim.internal.run;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.dueloop.sim.Fault;
import io.dueloop.sim.internal.events.LogEntry;
import io.dueloop.sim.internal.events.Mishap;
import io.dueloop.sim.internal.fault.FaultSpec;
import io.dueloop.sim.internal.fault.PlannedFault;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.util.HexFormat;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import java.util.zip.CRC32;
import org.jspecify.annotations.Nullable;

/**
 * All that a replay needs, as one line. This is a stored format: every later release must read it.
 *
 * <pre>
 * sim1:SEED:DIGEST:FAULT:...[:only;MISHAP;...]:CHECK
 *
 * FAULT = PLAN/KIND/START/LENGTH/HOST,HOST[~FAR_HOST,FAR_HOST][/DISK_CALL][@STRENGTH]
 * MISHAP = KIND/FROM/TO/NUMBER
 * </pre>
 *
 * <p>The seed, the plan, the times and the number of the disk call are decimal, the times in
 * microseconds. The digest and the key of a strength are 16 hexadecimal digits. Hosts' names are
 * URL-encoded. The check is the last four hexadecimal digits of the CRC-32 of all before its colon,
 * and catches a token that was cut short.
 *
 * @param mishaps those that shrinking has left; null, and no field, for all that the seed draws
 */
public record Token(
    long seed, long digest, List<PlannedFault> faults, @Nullable List<Mishap> mishaps) {
  private static final String ONLY = "only";
  private static final int VERSION = 1;
  private static final Pattern SHAPE = Pattern.compile("(sim\\d+:.*):([0-9a-f]{4})");

  public Token(long seed, long digest, List<PlannedFault> faults) {
    this(seed, digest, faults, null);
  }

  @Override
  public String toString() {
    StringBuilder text =
        new StringBuilder("sim" + VERSION + ":" + seed + ":" + HexFormat.of().toHexDigits(digest));
    for (PlannedFault planned : faults) {
      FaultSpec fault = planned.fault();
      String hosts =
          format(fault.hosts()) + (fault.farSide().isEmpty() ? "" : "~" + format(fault.farSide()));
      text.append(':')
          .append(planned.plan())
          .append('/')
          .append(fault.kind())
          .append('/')
          .append(fault.start() / 1_000)
          .append('/')
          .append(fault.length() / 1_000)
          .append('/')
          .append(hosts)
          .append(fault.diskCall() == 0 ? "" : "/" + fault.diskCall());
      if (fault.strengthKey() != FaultSpec.DRAWN) {
        text.append('@').append(HexFormat.of().toHexDigits(fault.strengthKey()));
      }
    }
    if (mishaps != null) {
      text.append(':').append(ONLY);
      mishaps.forEach(mishap -> text.append(';').append(format(mishap)));
    }
    return text + ":" + check(text.toString());
  }

  private static String format(List<String> hosts) {
    return hosts.stream()
        .map(name -> URLEncoder.encode(name, UTF_8))
        .collect(Collectors.joining(","));
  }

  private static String format(Mishap mishap) {
    return String.join(
        "/",
        mishap.kind().name(),
        URLEncoder.encode(mishap.from(), UTF_8),
        URLEncoder.encode(mishap.to(), UTF_8),
        Integer.toString(mishap.number()));
  }

  private static String check(String text) {
    CRC32 crc = new CRC32();
    crc.update(text.getBytes(UTF_8));
    return HexFormat.of().toHexDigits((short) crc.getValue());
  }

  /**
   * It ignores white space and quotes, which copying from a log or from source code brings along.
   */
  public static Token parse(String pasted) {
    String text = pasted.replaceAll("[\\s\\h\"'\\uFEFF]", "");
    Matcher version = Pattern.compile("sim(\\d{1,6}):").matcher(text);
    if (version.lookingAt() && Integer.parseInt(version.group(1)) > VERSION) {
      throw new IllegalArgumentException(
          "The token has version "
              + version.group(1)
              + ", and this release reads up to "
              + VERSION
              + ". Upgrade dueloop-sim.");
    }
    Matcher parts = SHAPE.matcher(text);
    if (!parts.matches() || !check(parts.group(1)).equals(parts.group(2))) {
      throw damaged(pasted, null);
    }
    try {
      String[] fields = parts.group(1).split(":", -1);
      String[] last = fields[fields.length - 1].split(";", -1);
      boolean limited = last[0].equals(ONLY);
      return new Token(
          Long.parseLong(fields[1]),
          HexFormat.fromHexDigitsToLong(fields[2]),
          Stream.of(fields)
              .limit(fields.length - (limited ? 1 : 0))
              .skip(3)
              .map(Token::parseFault)
              .toList(),
          limited ? Stream.of(last).skip(1).map(Token::parseMishap).toList() : null);
    } catch (IllegalArgumentException | IndexOutOfBoundsException e) {
      throw damaged(pasted, e);
    }
  }

  private static PlannedFault parseFault(String text) {
    String[] parts = text.split("@", 2);
    String[] fields = parts[0].split("/", -1);
    String[] sides = fields[4].split("~", 2);
    return new PlannedFault(
        Integer.parseInt(fields[0]),
        new FaultSpec(
            Fault.Kind.valueOf(fields[1]),
            parseHosts(sides[0]),
            sides.length > 1 ? parseHosts(sides[1]) : List.of(),
            Long.parseLong(fields[2]) * 1_000,
            Long.parseLong(fields[3]) * 1_000,
            fields.length > 5 ? Integer.parseInt(fields[5]) : 0,
            FaultSpec.DRAWN,
            parts.length > 1 ? HexFormat.fromHexDigitsToLong(parts[1]) : FaultSpec.DRAWN));
  }

  private static List<String> parseHosts(String text) {
    return Stream.of(text.split(",", -1)).map(name -> URLDecoder.decode(name, UTF_8)).toList();
  }

  private static Mishap parseMishap(String text) {
    String[] fields = text.split("/", -1);
    return new Mishap(
        Mishap.Kind.valueOf(fields[0]),
        URLDecoder.decode(fields[1], UTF_8),
        URLDecoder.decode(fields[2], UTF_8),
        Integer.parseInt(fields[3]));
  }

  private static IllegalArgumentException damaged(String pasted, @Nullable Throwable cause) {
    return new IllegalArgumentException(
        "'"
            + LogEntry.oneLine(pasted)
            + "' is not a token, or not a whole one. Copy all of it from the failure's message: it begins with sim"
            + VERSION
            + ": and ends with four hexadecimal digits.",
        cause);
  }
}
