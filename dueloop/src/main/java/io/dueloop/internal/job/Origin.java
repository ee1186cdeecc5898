package io.dueloop.internal.job;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** Whose code an entry of the ready queue runs, with Dueloop's wrappers taken off. */
public record Origin(Runnable subject, @Nullable CallSite site) {
  public static Origin of(Runnable entry) {
    Runnable subject = entry;
    CallSite site = null;
    while (subject instanceof Job job) {
      site = site == null ? job.site() : site;
      Runnable inner = job.inner();
      if (inner == null) {
        break;
      }
      subject = inner;
    }
    return new Origin(subject, site);
  }

  /** Never calls the callback's {@code toString}, which may be slow, racy or broken. */
  public String name() {
    if (subject instanceof Job job) {
      return job.label();
    }
    return Frames.isOurs(subject.getClass().getName()) ? "a callback" : nameOf(subject.getClass());
  }

  public static String nameOf(Class<?> code) {
    String className = code.getName();
    String host = Frames.withoutLambdaSuffix(className);
    return host.equals(className) ? className : "a lambda in " + host;
  }

  public List<StackTraceElement> scheduledAt() {
    return CallSite.framesOf(site);
  }
}
