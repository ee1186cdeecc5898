package io.dueloop.agent;

import static java.lang.invoke.MethodType.methodType;
import static java.net.InetAddress.getLoopbackAddress;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.tools.attach.VirtualMachine;
import io.dueloop.agent.internal.hook.Preemption;
import io.dueloop.sim.SimHost;
import io.dueloop.sim.Simulation;
import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandleProxies;
import java.lang.invoke.MethodHandles;
import java.lang.management.ManagementFactory;
import java.net.ConnectException;
import java.net.DatagramPacket;
import java.net.DatagramSocket;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.StandardProtocolFamily;
import java.net.URI;
import java.net.URL;
import java.nio.ByteBuffer;
import java.nio.channels.AsynchronousServerSocketChannel;
import java.nio.channels.AsynchronousSocketChannel;
import java.nio.channels.DatagramChannel;
import java.nio.channels.Selector;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Timer;
import java.util.TimerTask;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.function.LongSupplier;
import java.util.logging.FileHandler;
import java.util.prefs.Preferences;
import javax.management.remote.JMXConnectorFactory;
import javax.management.remote.JMXServiceURL;
import javax.naming.directory.InitialDirContext;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The ways to the real machine. If a guard failed, each would touch only what the test owns. */
class EscapeTest extends AgentFixture {
  @TempDir Path folder;
  private ServerSocketChannel listener;
  private DatagramChannel inbox;

  @BeforeEach
  void listen() throws Exception {
    listener = ServerSocketChannel.open().bind(new InetSocketAddress(getLoopbackAddress(), 0));
    listener.configureBlocking(false);
    inbox = DatagramChannel.open().bind(new InetSocketAddress(getLoopbackAddress(), 0));
    inbox.configureBlocking(false);
  }

  @AfterEach
  void nothingWasReached() throws Exception {
    try (var tcp = listener;
        var udp = inbox) {
      assertThat(tcp.accept()).isNull();
      assertThat(udp.receive(ByteBuffer.allocate(1))).isNull();
      assertThat(folder).isEmptyDirectory();
    }
  }

  private interface Attempt {
    void run() throws Throwable;
  }

  /** The run must fail although the host swallows what is thrown. */
  private static void refused(String name, Attempt attempt) {
    Simulation.Program swallowing =
        host -> {
          try {
            attempt.run();
          } catch (Throwable swallowed) {
            host.note("caught");
          }
        };
    assertThat(failure(1, sim -> sim.client("app", swallowing)))
        .hasMessageContainingAll(name, "cannot be used in a simulation");
  }

  public static final class Toucher {
    public static void main(String[] args) {
      try {
        new ProcessBuilder("touch", args[0]).start().waitFor();
      } catch (Exception swallowed) {
        System.exit(0);
      }
    }
  }

  @Test
  void subprocesses() {
    String file = folder.resolve("touched").toString();
    refused("A subprocess", () -> Runtime.getRuntime().exec(new String[] {"touch", file}));
    assertThat(
            failure(
                1,
                sim -> {
                  sim.process("program", Toucher.class, file);
                  sim.client("app", host -> Thread.sleep(1_000));
                }))
        .hasMessageContainingAll("A subprocess", "sim.process", "host 'program'");
  }

  public static final class Caller {
    public static void main(String[] ports) throws IOException {
      var tcp = new InetSocketAddress("localhost", Integer.parseInt(ports[0]));
      var udp = new InetSocketAddress("localhost", Integer.parseInt(ports[1]));
      URL url = URI.create("http://localhost:" + tcp.getPort()).toURL();
      for (Callable<?> call :
          List.<Callable<?>>of(
              () -> new Socket(tcp.getAddress(), tcp.getPort()),
              () -> SocketChannel.open(tcp),
              () -> url.openConnection(Proxy.NO_PROXY).getInputStream())) {
        assertThatThrownBy(call::call).isInstanceOf(ConnectException.class);
      }
      try (var socket = new DatagramSocket();
          var channel = DatagramChannel.open()) {
        socket.send(new DatagramPacket(new byte[1], 1, udp));
        channel.send(ByteBuffer.allocate(1), udp);
      }
    }
  }

  @Test
  void theUsualSocketsAreSimulated() {
    String[] ports = {"" + listener.socket().getLocalPort(), "" + inbox.socket().getLocalPort()};
    Simulation.explore(
        1,
        sim -> {
          SimHost program = sim.process("program", Caller.class, ports);
          sim.client(
              "app",
              host -> {
                Caller.main(ports);
                Thread.sleep(5_000);
                assertThat(program.isUp()).isFalse();
              });
        });
  }

  public static final class Scribe {
    public static void main(String[] args) throws IOException {
      Path folder = Files.createDirectories(Path.of(args[0]));
      Files.writeString(folder.resolve("path"), "x");
      Files.createTempFile(folder, "temporary", "");
      new FileOutputStream(args[0] + "/stream").close();
      new RandomAccessFile(args[0] + "/random", "rw").close();
      new FileHandler(args[0] + "/log").close();
      assertThat(new File(args[0]).list()).contains("path", "stream", "random", "log");
    }
  }

  @Test
  void theUsualFilesAreSimulated() {
    String[] args = {folder.toString()};
    Simulation.explore(
        1,
        sim -> {
          SimHost program = sim.process("program", Scribe.class, args);
          sim.client(
              "app",
              host -> {
                Scribe.main(args);
                Thread.sleep(5_000);
                assertThat(program.isUp()).isFalse();
              });
        });
  }

  @Test
  void aSignalsHandlerIsNotInstalled() throws Exception {
    Class<?> type = Class.forName("sun.misc.Signal");
    Class<?> handler = Class.forName("sun.misc.SignalHandler");
    Object harmless = type.getConstructor(String.class).newInstance("WINCH");
    Object ignore = handler.getField("SIG_IGN").get(null);
    Object usual = handler.getField("SIG_DFL").get(null);
    var handle = type.getMethod("handle", type, handler);
    onAHost(host -> handle.invoke(null, harmless, ignore));
    assertThat(handle.invoke(null, harmless, usual)).isSameAs(usual);
    refused("a signal", () -> type.getMethod("raise", type).invoke(null, harmless));
  }

  @Test
  void theJdksInitializersFindNoClassOfAProcess() {
    onAHost(
        host -> {
          ClassLoader own = new ClassLoader() {};
          Thread.currentThread().setContextClassLoader(own);
          Preemption.goOutside();
          ClassLoader outside = Thread.currentThread().getContextClassLoader();
          Preemption.comeBack();
          assertThat(outside).isSameAs(ClassLoader.getSystemClassLoader());
          assertThat(Thread.currentThread().getContextClassLoader()).isSameAs(own);
        });
  }

  @Test
  void socketsOfOtherKinds() throws Exception {
    var address = listener.getLocalAddress();
    refused("asynchronous", () -> AsynchronousSocketChannel.open().connect(address));
    refused("asynchronous", () -> AsynchronousServerSocketChannel.open().close());
    refused("Multicast", () -> DatagramChannel.open().join(getLoopbackAddress(), null));
    refused("Unix-domain", () -> SocketChannel.open(StandardProtocolFamily.UNIX).close());
    try (var madeOutside = AsynchronousSocketChannel.open()) {
      refused("asynchronous", () -> madeOutside.connect(address));
    }
  }

  @Test
  void socketsThatWereMadeOutside() throws Exception {
    var address = listener.getLocalAddress();
    var packet = new DatagramPacket(new byte[1], 1, inbox.getLocalAddress());
    try (var channel = SocketChannel.open();
        var udp = new DatagramSocket(0, getLoopbackAddress());
        var selector = Selector.open();
        var server = new ServerSocket(0, 1, getLoopbackAddress());
        var client = new Socket(getLoopbackAddress(), server.getLocalPort());
        var accepted = server.accept()) {
      var stream = client.getOutputStream();
      for (Attempt use :
          List.<Attempt>of(
              () -> channel.connect(address),
              () -> udp.send(packet),
              () -> stream.write(1),
              listener::accept,
              selector::selectNow,
              selector::wakeup)) {
        refused("A real socket", use);
      }
      assertThat(accepted.getInputStream().available()).isZero();
    }
  }

  @Test
  @SuppressWarnings("BanJNDI") // The name server is the test's own socket.
  void servicesOfTheMachine() throws Exception {
    String dns = "dns://127.0.0.1:" + inbox.socket().getLocalPort() + "/name.invalid";
    refused("JNDI", () -> new InitialDirContext().getAttributes(dns));
    var jmx = new JMXServiceURL("rmi", "127.0.0.1", listener.socket().getLocalPort());
    refused("JMX", () -> JMXConnectorFactory.newJMXConnector(jmx, null));
    refused("Attaching", () -> VirtualMachine.attach("no process"));
    System.setProperty("java.util.prefs.userRoot", folder.toString());
    try {
      refused("Preferences", Preferences::userRoot);
    } finally {
      System.clearProperty("java.util.prefs.userRoot");
    }
  }

  @Test
  @SuppressWarnings("restricted")
  void nativeCode() {
    String library = folder.resolve("libnone.so").toString();
    onAHost(
        host ->
            assertThatThrownBy(() -> System.load(library))
                .isInstanceOf(UnsatisfiedLinkError.class)
                .hasMessageContaining("cannot be used in a simulation"));
    Linker linker = Linker.nativeLinker();
    var abs = linker.defaultLookup().findOrThrow("abs");
    var type = FunctionDescriptor.of(ValueLayout.JAVA_INT, ValueLayout.JAVA_INT);
    refused("A foreign function", () -> linker.downcallHandle(abs, type));
    MethodHandle madeOutside = linker.downcallHandle(abs, type);
    refused("A foreign function", () -> madeOutside.invoke(-1));
    assertThatThrownBy(() -> System.load(library)).hasMessageContaining("Can't load");
    refused("A native method", () -> ofALibrary());
  }

  private static native void ofALibrary();

  @Test
  void workForRealThreads() throws Exception {
    AtomicBoolean ran = new AtomicBoolean();
    Callable<Boolean> work = () -> ran.getAndSet(true);
    for (ExecutorService real :
        List.of(
            Executors.newFixedThreadPool(2),
            Executors.newScheduledThreadPool(1),
            new ForkJoinPool(1))) {
      try (real) {
        real.submit(Thread::yield).get(10, SECONDS);
        refused("a real thread", () -> real.submit(work));
      }
    }
    Timer timer = new Timer(true);
    TimerTask task =
        new TimerTask() {
          @Override
          public void run() {
            ran.set(true);
          }
        };
    refused("a real thread", () -> timer.schedule(task, 0));
    timer.cancel();
    Thread test = Thread.currentThread();
    refused("a real thread", () -> LockSupport.unpark(test));
    assertThat(ran).isFalse();
  }

  @Test
  void theMachineIsAloneAndTheSameEverywhere() {
    onAHost(
        host -> {
          assertThat(ProcessHandle.allProcesses()).isEmpty();
          assertThat(ProcessHandle.current().parent()).isEmpty();
          assertThat(ProcessHandle.current().info().startInstant()).isEmpty();
          assertThat(System.getenv().keySet()).isEmpty();
          assertThat(System.inheritedChannel()).isNull();
          var runtime = ManagementFactory.getRuntimeMXBean();
          long before = runtime.getUptime();
          Thread.sleep(60_000);
          assertThat(runtime.getUptime() - before).isBetween(59_000L, 61_000L);
          assertThat(ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed())
              .isEqualTo(1L << 29);
          assertThat(ManagementFactory.getOperatingSystemMXBean().getSystemLoadAverage()).isZero();
        });
  }

  @Test
  void reflectionReadsTheHostsClocks() throws Exception {
    var nanos = System.class.getMethod("nanoTime");
    var handles =
        List.of(
            MethodHandles.lookup().unreflect(nanos),
            MethodHandles.lookup().findStatic(System.class, "nanoTime", methodType(long.class)));
    onAHost(
        host -> {
          assertThat(System.nanoTime() - (long) nanos.invoke(null)).isBetween(-1_000_000L, 0L);
          for (MethodHandle handle : handles) {
            LongSupplier clock =
                MethodHandleProxies.asInterfaceInstance(LongSupplier.class, handle);
            assertThat(System.nanoTime() - clock.getAsLong()).isBetween(-1_000_000L, 0L);
          }
        });
  }
}
