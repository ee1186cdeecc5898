package io.dueloop.examples.jobs;

import com.typesafe.config.Config;
import com.typesafe.config.ConfigException;
import com.typesafe.config.ConfigFactory;
import com.typesafe.config.ConfigParseOptions;
import com.typesafe.config.ConfigUtil;
import java.io.IOException;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;

/** The job runner's configuration file, checked as a whole. */
record JobConfig(int concurrency, SortedMap<String, Job> jobs) {
  private static final Config DEFAULTS = ConfigFactory.parseString("concurrency = 4");
  private static final Config JOB_DEFAULTS =
      ConfigFactory.parseString("timeout = 60s, attempts = 1, backoff = 1s");

  record Job(String name, List<String> command, Duration timeout, int attempts, Duration backoff) {}

  /** Blocks. The exception's message names the file, and the line if one is at fault. */
  static JobConfig read(Path file) throws IOException {
    try {
      ConfigParseOptions named =
          ConfigParseOptions.defaults().setOriginDescription(file.toString());
      return of(ConfigFactory.parseString(Files.readString(file), named).resolve());
    } catch (ConfigException e) {
      throw new IOException(e.getMessage(), e);
    } catch (CharacterCodingException e) {
      throw new IOException(file + " is not in UTF-8. Save it in that encoding.", e);
    } catch (IOException e) {
      throw new IOException("Cannot read " + file + ": " + e, e);
    }
  }

  private static JobConfig of(Config file) {
    allowOnly(file, List.of("concurrency", "jobs"));
    SortedMap<String, Job> jobs = new TreeMap<>();
    for (String name : file.getObject("jobs").keySet()) {
      String path = ConfigUtil.joinPath("jobs", name);
      require(name.matches("[\\w-]+"), file, path, "name a job with A-Z, a-z, 0-9, - and _");
      jobs.put(name, job(name, file.getConfig(path)));
    }
    return new JobConfig(count(file.withFallback(DEFAULTS), "concurrency", 1000), jobs);
  }

  private static Job job(String name, Config given) {
    allowOnly(given, List.of("command", "timeout", "attempts", "backoff"));
    List<String> command = given.getStringList("command");
    require(!command.isEmpty(), given, "command", "give the program, and then its arguments");
    Config job = given.withFallback(JOB_DEFAULTS);
    return new Job(
        name,
        command,
        duration(job, "timeout"),
        count(job, "attempts", 20),
        duration(job, "backoff"));
  }

  private static int count(Config config, String key, int most) {
    double count = config.getDouble(key);
    require(
        count >= 1 && count <= most && count % 1 == 0,
        config,
        key,
        "give a whole number from 1 to " + most);
    return (int) count;
  }

  /** HOCON would take a bare 30 for milliseconds, which few people mean. */
  private static Duration duration(Config config, String key) {
    Duration duration = config.getDuration(key);
    boolean hasUnit = config.getString(key).strip().matches(".*[a-z]");
    require(
        hasUnit && duration.toMillis() > 0,
        config,
        key,
        "give 1ms or more, with a unit, as in 30s");
    return duration;
  }

  private static void allowOnly(Config config, List<String> keys) {
    for (String key : config.root().keySet()) {
      require(
          keys.contains(key), config, ConfigUtil.joinPath(key), "the settings here are " + keys);
    }
  }

  private static void require(boolean valid, Config config, String path, String cure) {
    if (!valid) {
      throw new ConfigException.BadValue(config.getValue(path).origin(), path, cure);
    }
  }
}
