package io.dueloop.examples.cache;

import io.dueloop.EventLoop;
import io.dueloop.Handle;
import io.dueloop.net.Connection;
import io.dueloop.task.Async;
import io.dueloop.task.Awaitable;
import io.dueloop.task.Promise;
import io.dueloop.task.ReturnWhen;
import io.dueloop.task.Timeout;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** The commands of one client: from the words of a request to its reply. Only BLPOP suspends. */
final class CacheCommands {
  private static final int ANY = Integer.MAX_VALUE;
  private static final Duration LONGEST = Duration.ofDays(36_500);

  private final CacheStore store;
  private final Connection client;
  private final Runnable beforeWaiting;

  CacheCommands(CacheStore store, Connection client, Runnable beforeWaiting) {
    this.store = store;
    this.client = client;
    this.beforeWaiting = beforeWaiting;
  }

  /** Returns the reply, or null if the client left while it waited for one. */
  @Nullable String execute(List<String> words) {
    try {
      return switch (words.get(0).toUpperCase(Locale.ROOT)) {
        case "PING" -> words.size() == 1 ? "+PONG\r\n" : Resp.bulk(first(words, 1, 1));
        case "ECHO" -> Resp.bulk(first(words, 1, 1));
        case "GET" -> Resp.bulk(store.get(first(words, 1, 1)));
        case "SET" -> set(first(words, 2, ANY), words.get(2), words.subList(3, words.size()));
        case "DEL" -> delete(arguments(words, 1, ANY));
        case "EXPIRE" -> expire(first(words, 2, 2), duration(words.get(2), ChronoUnit.SECONDS));
        case "TTL" -> Resp.number(store.secondsToLive(first(words, 1, 1)));
        case "INCR" -> increment(first(words, 1, 1));
        case "DBSIZE" -> {
          arguments(words, 0, 0);
          yield Resp.number(store.size());
        }
        case "RPUSH" ->
            Resp.number(store.push(first(words, 2, ANY), words.subList(2, words.size())));
        case "LPOP" -> Resp.bulk(store.pop(first(words, 1, 1)));
        case "BLPOP" -> blockingPop(arguments(words, 2, ANY));
        default -> throw new Refusal("ERR unknown command '" + words.get(0) + "'");
      };
    } catch (Refusal refusal) {
      return refusal.reply;
    }
  }

  private String set(String key, String value, List<String> options) {
    Duration life = options.isEmpty() ? null : life(options);
    store.set(key, value);
    if (life != null) {
      store.expire(key, life);
    }
    return Resp.OK;
  }

  private static Duration life(List<String> options) {
    Duration life =
        switch (options.size() == 2 ? options.get(0).toUpperCase(Locale.ROOT) : "") {
          case "EX" -> duration(options.get(1), ChronoUnit.SECONDS);
          case "PX" -> duration(options.get(1), ChronoUnit.MILLIS);
          default -> throw new Refusal("ERR syntax error");
        };
    if (life.isZero()) {
      throw new Refusal("ERR invalid expire time");
    }
    return life;
  }

  private String delete(List<String> keys) {
    int deleted = 0;
    for (String key : keys) {
      deleted += store.delete(key) ? 1 : 0;
    }
    return Resp.number(deleted);
  }

  private String expire(String key, Duration life) {
    boolean found = life.isZero() ? store.delete(key) : store.expire(key, life);
    return Resp.number(found ? 1 : 0);
  }

  private String increment(String key) {
    String text = store.get(key);
    long value = text == null ? 0 : integer(text);
    if (value == Long.MAX_VALUE) {
      throw new Refusal("ERR increment or decrement would overflow");
    }
    store.update(key, Long.toString(value + 1));
    return Resp.number(value + 1);
  }

  private @Nullable String blockingPop(List<String> arguments) {
    List<String> keys = arguments.subList(0, arguments.size() - 1);
    Duration limit = patience(arguments.get(keys.size()));
    for (String key : keys) {
      String item = store.pop(key);
      if (item != null) {
        return Resp.pair(key, item);
      }
    }
    // Three things race: an item, the limit, and the client's leaving. An item leaves its list only
    // if it settles the reply, so one that comes too late stays for the next client.
    Promise<String> reply = new Promise<>();
    CacheStore.Waiter waiter =
        (key, item) -> !client.isInputEnded() && reply.complete(Resp.pair(key, item));
    Handle timer = EventLoop.current().callLater(limit, () -> reply.complete(Resp.NO_ARRAY));
    Awaitable<?> left = client.inputEnded();
    beforeWaiting.run();
    store.addWaiter(keys, waiter);
    try {
      Async.waitUntil(ReturnWhen.FIRST_COMPLETED, List.of(reply, left));
      return reply.isDone() ? reply.resultNow() : null;
    } finally {
      store.removeWaiter(keys, waiter);
      timer.cancel();
      left.cancel();
    }
  }

  /** Seconds with a fraction, where 0 is no limit. */
  private static Duration patience(String seconds) {
    if (!seconds.matches("[0-9]{1,9}(\\.[0-9]*)?|\\.[0-9]+")) {
      throw new Refusal("ERR timeout is not a float or out of range");
    }
    long nanos = (long) Math.ceil(Double.parseDouble(seconds) * 1e9);
    return nanos == 0 ? Timeout.NEVER : Duration.ofNanos(nanos);
  }

  /** A negative amount counts as zero. */
  private static Duration duration(String amount, ChronoUnit unit) {
    Duration duration = Duration.of(Math.max(0, integer(amount)), unit);
    if (duration.compareTo(LONGEST) > 0) {
      throw new Refusal("ERR invalid expire time");
    }
    return duration;
  }

  private static long integer(String text) {
    try {
      long value = Long.parseLong(text);
      if (Long.toString(value).equals(text)) {
        return value;
      }
    } catch (NumberFormatException notANumber) {
      // It gets the same reply as "+1" or "01".
    }
    throw new Refusal("ERR value is not an integer or out of range");
  }

  private static String first(List<String> words, int least, int most) {
    return arguments(words, least, most).get(0);
  }

  private static List<String> arguments(List<String> words, int least, int most) {
    if (words.size() - 1 < least || words.size() - 1 > most) {
      String name = words.get(0).toLowerCase(Locale.ROOT);
      throw new Refusal("ERR wrong number of arguments for '" + name + "' command");
    }
    return words.subList(1, words.size());
  }
}
