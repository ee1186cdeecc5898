package io.dueloop.agent;

import static io.dueloop.sim.Fault.Kind.KILL;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.dueloop.sim.Fault;
import io.dueloop.sim.Simulation;
import java.lang.ref.WeakReference;
import java.util.List;
import java.util.Timer;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import jdk.jfr.FlightRecorder;
import jdk.jfr.FlightRecorderListener;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** However a run ends, the classes of its boots can be collected, and so all that they hold. */
class LeakTest extends AgentFixture {
  /** A boot can read the JVM's properties, which is how it reaches the test. */
  private static final String LISTENER = "leaks.listener";

  private final List<WeakReference<ClassLoader>> loaders = new CopyOnWriteArrayList<>();

  public static final class Program {
    private static final ThreadLocal<Object> LOCAL = new InheritableThreadLocal<>();

    @SuppressWarnings({"unchecked", "FutureReturnValueIgnored"})
    public static void main(String[] args) throws Exception {
      ((Consumer<ClassLoader>) System.getProperties().get(LISTENER))
          .accept(Program.class.getClassLoader());
      LOCAL.set(new Program());
      new Timer();
      FlightRecorder.addListener(new FlightRecorderListener() {});
      Thread.setDefaultUncaughtExceptionHandler((thread, error) -> {});
      Runtime.getRuntime().addShutdownHook(new Thread(() -> {}));
      Executors.newScheduledThreadPool(1).scheduleAtFixedRate(() -> {}, 1, 1, TimeUnit.SECONDS);
      CompletableFuture.runAsync(() -> LOCAL.set(new Program())).orTimeout(1, TimeUnit.HOURS);
      Thread.startVirtualThread(LockSupport::park);
      Thread.sleep(3_000);
      if (args[0].equals("throws")) {
        throw new IllegalStateException("Planted.");
      } else if (args[0].equals("deadlocks")) {
        new Thread(() -> nest(LOCAL, Program.class)).start();
        nest(Program.class, LOCAL);
      }
    }

    private static void nest(Object outer, Object inner) {
      synchronized (outer) {
        new CompletableFuture<>().completeOnTimeout(outer, 1, TimeUnit.MILLISECONDS).join();
        synchronized (inner) {
          LOCAL.remove();
        }
      }
    }
  }

  @BeforeEach
  void listen() {
    Consumer<ClassLoader> listener = loader -> loaders.add(new WeakReference<>(loader));
    System.getProperties().put(LISTENER, listener);
  }

  @AfterEach
  void stopListening() {
    System.getProperties().remove(LISTENER);
  }

  @ParameterizedTest
  @ValueSource(strings = {"passes", "throws", "deadlocks"})
  void noLoaderOutlivesItsSearch(String ending) {
    Simulation.Scenario scenario =
        sim -> {
          var program = sim.process("program", Program.class, ending);
          sim.inject(Fault.of(KILL, program).at(ofSeconds(1)).lasting(ofSeconds(1)));
          sim.client("app", host -> Thread.sleep(10_000));
        };
    if (ending.equals("passes")) {
      Simulation.explore(2, scenario);
    } else {
      assertThat(failure(1, scenario).getMessage())
          .contains(ending.equals("throws") ? "Planted." : "each other's locks");
    }
    for (int i = 0; i < 5 && loaders.stream().anyMatch(each -> !each.refersTo(null)); i++) {
      System.gc();
    }
    assertThat(loaders).isNotEmpty().allMatch(loader -> loader.refersTo(null));
  }
}
