package io.dueloop.simulations.zookeeper;

import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.slf4j.ILoggerFactory;
import org.slf4j.IMarkerFactory;
import org.slf4j.Logger;
import org.slf4j.Marker;
import org.slf4j.event.Level;
import org.slf4j.helpers.BasicMarkerFactory;
import org.slf4j.helpers.LegacyAbstractLogger;
import org.slf4j.helpers.MessageFormatter;
import org.slf4j.helpers.NOPMDCAdapter;
import org.slf4j.spi.MDCAdapter;
import org.slf4j.spi.SLF4JServiceProvider;

/**
 * Prints those of a server's log lines that tell its role, and how it catches up with a leader. It
 * also spares each boot the loading of a logging library. It is public for SLF4J alone.
 */
public final class ServerLog implements SLF4JServiceProvider {
  private static final String TRUNCATING = "Truncating log";
  private static final List<String> BEGINNINGS =
      List.of(
          "LOOKING",
          "LEADING - ",
          "FOLLOWING - ",
          "Synchronizing with Learner",
          "Getting a diff",
          "Getting a snapshot",
          TRUNCATING,
          "Learner received",
          "Have quorum of supporters",
          "Snapshotting",
          "Committing 0x",
          "Severe unrecoverable error");

  private static final Pattern ZXID = Pattern.compile("0x(\\p{XDigit}{1,15})\\b");

  private final Logger logger = new Printer();

  /** For SLF4J. */
  public ServerLog() {}

  static void install() {
    System.setProperty("slf4j.provider", ServerLog.class.getName());
    System.setProperty("slf4j.internal.verbosity", "WARN");
  }

  @Override
  public ILoggerFactory getLoggerFactory() {
    return name -> logger;
  }

  @Override
  public IMarkerFactory getMarkerFactory() {
    return new BasicMarkerFactory();
  }

  @Override
  public MDCAdapter getMDCAdapter() {
    return new NOPMDCAdapter();
  }

  @Override
  public String getRequestedApiVersion() {
    return "2.0";
  }

  @Override
  public void initialize() {}

  /** Such as "3:17", for the seventeenth transaction of the third leader. */
  private static String epochAndCount(MatchResult zxid) {
    long bits = Long.parseLong(zxid.group(1), 16);
    return (bits >>> 32) + ":" + (int) bits;
  }

  private static final class Printer extends LegacyAbstractLogger {
    private static final long serialVersionUID = 1;

    @Override
    protected void handleNormalizedLoggingCall(
        Level level,
        @Nullable Marker marker,
        @Nullable String pattern,
        Object @Nullable [] arguments,
        @Nullable Throwable error) {
      for (String beginning : BEGINNINGS) {
        if (pattern != null && pattern.startsWith(beginning)) {
          String line = MessageFormatter.basicArrayFormat(pattern, arguments);
          System.out.println(ZXID.matcher(line).replaceAll(ServerLog::epochAndCount));
          if (beginning.equals(TRUNCATING)) {
            String zxid = line.substring(line.indexOf("0x") + "0x".length());
            DirtySnapshot.beforeTruncatingTo(Long.parseLong(zxid, 16));
          }
        }
      }
    }

    @Override
    protected @Nullable String getFullyQualifiedCallerName() {
      return null;
    }

    @Override
    public boolean isTraceEnabled() {
      return false;
    }

    @Override
    public boolean isDebugEnabled() {
      return false;
    }

    @Override
    public boolean isInfoEnabled() {
      return true;
    }

    @Override
    public boolean isWarnEnabled() {
      return true;
    }

    @Override
    public boolean isErrorEnabled() {
      return true;
    }
  }
}
