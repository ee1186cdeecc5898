package io.dueloop.agent.internal.rewrite;

import static io.dueloop.agent.internal.rewrite.Hook.Scope.EVERYWHERE;
import static io.dueloop.agent.internal.rewrite.Hook.Scope.JDK;
import static io.dueloop.agent.internal.rewrite.Hook.Scope.NOT_JDK;
import static io.dueloop.agent.internal.rewrite.Hook.Scope.in;
import static io.dueloop.agent.internal.rewrite.Hook.after;
import static io.dueloop.agent.internal.rewrite.Hook.before;
import static io.dueloop.agent.internal.rewrite.Hook.call;
import static io.dueloop.agent.internal.rewrite.Hook.divert;
import static io.dueloop.agent.internal.rewrite.Hook.inside;
import static io.dueloop.agent.internal.rewrite.Hook.instead;
import static io.dueloop.agent.internal.rewrite.Hook.outside;
import static io.dueloop.agent.internal.rewrite.Hook.read;
import static io.dueloop.agent.internal.rewrite.Hook.result;

import io.dueloop.agent.internal.hook.SocketHooks;
import io.dueloop.agent.internal.rewrite.Hook.Kind;
import io.dueloop.agent.internal.rewrite.Hook.Scope;
import java.io.PrintStream;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.objectweb.asm.Type;

/** Every hook, with its reason. {@link Hook} tells how to read a row. */
final class HookTable {
  private static final String THREAD = "java.lang.Thread.";
  private static final String VIRTUAL = "java.lang.VirtualThread.";
  private static final String CORE = "io.dueloop.internal.";
  private static final String CONCURRENT = "java.util.concurrent.";

  /** These park and identify threads in ways that only work for platform threads. */
  private static final Scope POOLS =
      in(CONCURRENT + "ForkJoin", CONCURRENT + "DelayScheduler", CONCURRENT + "ThreadLocalRandom");

  /** These make virtual threads work, and so need the runner. */
  private static final Scope MACHINERY =
      in(
          "java.lang.Thread$",
          "java.lang.ThreadBuilders",
          "java.lang.VirtualThread",
          "java.lang.Object",
          "java.lang.System",
          "java.lang.ScopedValue",
          CONCURRENT + "locks.LockSupport",
          CONCURRENT + "StructuredTaskScope",
          "java.nio.channels.spi.",
          "jdk.internal.vm.",
          "jdk.internal.misc.",
          "sun.nio.ch.");

  private static final List<String> OF_THREAD_FOR_MASKS =
      List.of("<init>", "activeCount", "enumerate");

  private static final Scope SEES_MASKS =
      (origin, type, method) ->
          origin != Origin.JDK
              || (type.equals("java/lang/Thread")
                  ? OF_THREAD_FOR_MASKS.contains(method)
                  : !MACHINERY.includes(origin, type, method));

  private HookTable() {}

  static List<Hook> all() {
    return Stream.of(
            threads(),
            waits(),
            once(),
            time(),
            randomness(),
            statics(),
            runtime(),
            dueloop(),
            network(),
            files(),
            output(),
            logging(),
            machine(),
            nativeCode(),
            realThreads(),
            realSockets(),
            refusals())
        .flatMap(List::stream)
        .toList();
  }

  private static List<Hook> threads() {
    String mask = "Guards.isMask";
    String askRunner = "A mask never runs, so its runner must answer.";
    return List.of(
        call(
            "currentThread()Ljava/lang/Thread;",
            SEES_MASKS,
            "ThreadHooks.currentThread",
            "The program must see its own Thread. A subclass calls this by its own name."),
        result(
            "jdk.internal.access.JavaLangAccess.currentCarrierThread",
            POOLS,
            "ThreadHooks.maskForCarrier",
            "All hosts share the carrier, and would share its random state."),
        inside(
            THREAD + "start()",
            "ThreadHooks.start",
            "A real thread would run beside the simulation."),
        inside(
            THREAD + "start(Ljdk",
            "ThreadHooks.startIn",
            "Executors start their threads this way."),
        after(
            THREAD + "<init>(Ljava/lang/ThreadGroup;Ljava/lang/String;I",
            "ThreadHooks.made",
            "The JVM's ids go on from run to run."),
        inside(THREAD + "genThreadName", "ThreadHooks.newName", "So do the numbers in its names."),
        after(
            VIRTUAL + "<init>", "ThreadHooks.madeVirtual", "It must not share its maker's strand."),
        before(
            VIRTUAL + "start(Ljdk",
            "ThreadHooks.startingVirtual",
            "It belongs to the host that starts it."),
        instead(
            THREAD + "threadId",
            "Guards.isRunner",
            "ThreadHooks.id",
            "A runner must keep its real id, which must not show."),
        instead(
            VIRTUAL + "hashCode",
            "Guards.isRunner",
            "ThreadHooks.hash",
            "It is the id, and orders sets of threads."),
        instead(THREAD + "interrupt()", mask, "ThreadHooks.interrupt", askRunner),
        instead(THREAD + "isInterrupted", mask, "ThreadHooks.isInterrupted", askRunner),
        instead(THREAD + "alive", mask, "ThreadHooks.isAlive", askRunner),
        instead(THREAD + "threadState", mask, "ThreadHooks.state", askRunner),
        instead(THREAD + "getStackTrace()", mask, "ThreadHooks.stackTrace", askRunner),
        inside(THREAD + "getAllThreads", "ThreadHooks.all", "A host sees only its own threads."),
        inside(
            THREAD + "getAllStackTraces",
            "ThreadHooks.allStackTraces",
            "A host sees only its own threads."),
        instead(
            THREAD + "dispatchUncaughtException",
            "Guards.isSimulated",
            "ThreadHooks.uncaught",
            "It is an event."),
        inside(
            THREAD + "getDefaultUncaughtExceptionHandler",
            "ThreadHooks.defaultHandler",
            "Each boot has its own."),
        inside(
            THREAD + "setDefaultUncaughtExceptionHandler",
            "ThreadHooks.setDefaultHandler",
            "The JVM's would keep a dead run's classes."));
  }

  private static List<Hook> waits() {
    String unwind = "After the verdict a thread unwinds, so that its run can be collected.";
    String die = "ParkHooks.dieIfDoomed";
    return List.of(
        instead(
            CONCURRENT + "locks.LockSupport.unpark",
            "Guards.isMask",
            "ParkHooks.unpark",
            "It is the runner that has parked."),
        instead(
            CONCURRENT + "locks.LockSupport.getBlocker",
            "Guards.isMask",
            "ParkHooks.blocker",
            "It is the runner that has parked."),
        call(
            "jdk.internal.misc.Unsafe.park",
            POOLS,
            "ParkHooks.parkDirectly",
            "It would block the carrier."),
        call(
            "jdk.internal.misc.Unsafe.unpark",
            POOLS,
            "ParkHooks.unparkDirectly",
            "It would not wake a runner."),
        instead(
            VIRTUAL + "schedule(",
            "Guards.isRunner",
            "ParkHooks.schedule",
            "Every timed wait ends by this timer."),
        before(
            VIRTUAL + "parkOnCarrierThread",
            "ParkHooks.parkingPinned",
            "It would block the carrier."),
        before(
            VIRTUAL + "compareAndSetOnWaitingList",
            "MonitorHooks.leavingList",
            "Tells which thread a monitor has chosen."),
        instead(
            VIRTUAL + "unblock()",
            "MonitorHooks.isUnblockerAt",
            "Guards.nothing",
            "A real thread would wake it at a time of its own."),
        before(VIRTUAL + "park()", die, unwind),
        after(VIRTUAL + "park()", "ParkHooks.dieUnlessAwaiting", unwind),
        before(VIRTUAL + "parkNanos", die, unwind),
        after(VIRTUAL + "parkNanos", "ParkHooks.dieUnlessAwaiting", unwind),
        before(
            CONCURRENT + "locks.AbstractQueuedSynchronizer$ConditionObject.enableWait",
            die,
            "A lock that outlives the run must keep no dead waiter."),
        before(VIRTUAL + "tryYield", die, unwind),
        after(VIRTUAL + "tryYield", die, unwind),
        before("java.lang.Object.wait(J)", die, unwind));
  }

  /** What happens once in a JVM must not show in the run that happens to be first. */
  private static List<Hook> once() {
    String loader = "jdk.internal.loader.BuiltinClassLoader.";
    return List.of(
        Hook.of(
            Kind.AROUND,
            "<clinit>",
            "Preemption.goOutside",
            "Preemption.comeBack",
            JDK,
            "What the JDK sets up here serves the whole JVM."),
        Hook.of(
            Kind.AROUND,
            "<clinit>",
            "Preemption.enterInitializer",
            "Preemption.leaveInitializer",
            NOT_JDK,
            "A thread is pinned there, and a shared class is initialized only once."),
        call(
            "java.lang.Object.hashCode",
            in("java.lang.invoke.MethodType"),
            "LinkHooks.hash",
            "The JVM has one table of all method types, in which each boot's would collide."),
        outside(
            loader + "loadClassOrNull",
            "It reads the real class path, under locks that real threads take."),
        outside(loader + "findResource(Ljava/lang/String;)", "It opens the class path's jars."));
  }

  private static List<Hook> time() {
    return List.of(
        call(
            "java.lang.System.nanoTime",
            EVERYWHERE,
            "ClockHooks.nanoTime",
            "The host's steady clock."),
        call(
            "java.lang.System.currentTimeMillis",
            EVERYWHERE,
            "ClockHooks.currentTimeMillis",
            "The host's wall clock."),
        inside(
            "java.time.Clock.currentInstant",
            "ClockHooks.instant",
            "All of java.time reads the wall clock here."));
  }

  private static List<Hook> randomness() {
    String order = "The order of Set.of and Map.of differs between JVMs.";
    return List.of(
        read(
            "java.util.Random.seedUniquifier",
            JDK,
            "RandomHooks.seeder",
            "It seeds each new Random."),
        read(
            "java.util.SplittableRandom.defaultGen",
            JDK,
            "RandomHooks.seeder",
            "It seeds each new SplittableRandom."),
        read(
            "java.lang.Math$RandomNumberGeneratorHolder.randomNumberGenerator",
            JDK,
            "RandomHooks.generator",
            "It is behind Math.random."),
        read(
            "java.lang.StrictMath$RandomNumberGeneratorHolder.randomNumberGenerator",
            JDK,
            "RandomHooks.generator",
            "It is behind StrictMath.random."),
        read("java.util.Collections.r", JDK, "RandomHooks.generator", "It is behind shuffle."),
        read(
            "defaultGen:Ljava/util/concurrent/atomic/AtomicLong;",
            in("jdk.internal.random."),
            "RandomHooks.seeder",
            "It seeds each new RandomGenerator."),
        inside(
            CONCURRENT + "ThreadLocalRandom.localInit",
            "Guards.nothing",
            "A thread is seeded as it starts. A pool's workers would seed again, from a counter of the JVM's."),
        inside(
            "java.security.SecureRandom.nextBytes",
            "RandomHooks.fill",
            "It is behind UUID and TLS too."),
        inside(
            "java.security.SecureRandom.generateSeed",
            "RandomHooks.seed",
            "It reads the machine's entropy."),
        read("java.util.ImmutableCollections.SALT32L", JDK, "RandomHooks.salt", order),
        read("java.util.ImmutableCollections.REVERSE", JDK, "RandomHooks.reversed", order));
  }

  private static List<Hook> statics() {
    String pool = "A boot's workers die with it, so it needs a common pool of its own.";
    String names = "It numbers the names of threads.";
    String recorder = "jdk.jfr.FlightRecorder.";
    String kept = "The JVM's recorder would keep the boot, as it does for Netty's listener.";
    return List.of(
        inside(recorder + "isAvailable", "Guards.no", "It records real time, into real files."),
        inside(recorder + "addListener", "Guards.nothing", kept),
        inside(recorder + "addPeriodicEvent", "Guards.nothing", kept),
        read(CONCURRENT + "ForkJoinPool.common", JDK, "BootStatics.commonPool", pool),
        read(CONCURRENT + "CompletableFuture.ASYNC_POOL", JDK, "BootStatics.commonPool", pool),
        read(
            ":Ljava/util/concurrent/Executor;",
            EVERYWHERE,
            "BootStatics.executor",
            "A shared class, such as HttpClient's, may have copied the real common pool."),
        read(
            CONCURRENT + "Executors$DefaultThreadFactory.poolNumber",
            JDK,
            "BootStatics.counter",
            names),
        read("java.util.Timer.nextSerialNumber", JDK, "BootStatics.counter", names),
        read(
            "jdk.internal.net.http.HttpClientImpl.CLIENT_IDS",
            JDK,
            "BootStatics.longCounter",
            names),
        result(
            "java.lang.ClassLoader.getSystemClassLoader",
            NOT_JDK,
            "BootStatics.systemLoader",
            "Through the JVM's, a process would reach the classes that all boots share."),
        read(
            "java.lang.System.props",
            JDK,
            "BootStatics.properties",
            "Programs set them, and HikariCP counts its pools in one."),
        read(
            "java.sql.DriverManager.registeredDrivers",
            JDK,
            "BootStatics.drivers",
            "It would keep the classes of dead boots."),
        instead(
            "java.sql.DriverManager.ensureDriversInitialized",
            "Guards.inProcess",
            "BootStatics.loadDrivers",
            "It looks for drivers once in a JVM, and each boot needs its own."),
        inside(
            "java.lang.management.ManagementFactory.getPlatformMBeanServer",
            "ManagementHooks.platformServer",
            "Each boot registers the same names."),
        before(
            "java.lang.ref.Reference.<init>(Ljava/lang/Object;Ljava",
            "BootStatics.keep",
            "The collector clears references at times of its own."),
        call(
            "java.lang.ref.Cleaner.register",
            NOT_JDK.or(in("java.util.Timer", CONCURRENT, "jdk.internal.net.http.")),
            "BootStatics.register",
            "The action would run on a real thread, and keep its run until then."));
  }

  private static List<Hook> runtime() {
    String runtime = "java.lang.Runtime.";
    String same = "A token must replay on another machine.";
    String boot = "It is the boot that ends, and not the JVM.";
    return List.of(
        call(runtime + "availableProcessors", EVERYWHERE, "RuntimeHooks.processors", same),
        result(runtime + "maxMemory", NOT_JDK, "RuntimeHooks.heap", same),
        result(runtime + "totalMemory", NOT_JDK, "RuntimeHooks.heap", same),
        result(runtime + "freeMemory", NOT_JDK, "RuntimeHooks.freeHeap", same),
        inside("java.lang.ProcessHandleImpl.pid", "RuntimeHooks.pid", same),
        inside(runtime + "addShutdownHook", "RuntimeHooks.addShutdownHook", boot),
        inside(runtime + "removeShutdownHook", "RuntimeHooks.removeShutdownHook", boot),
        inside(runtime + "exit", "RuntimeHooks.exit", boot),
        inside(runtime + "halt", "RuntimeHooks.halt", boot));
  }

  private static List<Hook> dueloop() {
    return Stream.concat(anyCore().stream(), sharedCore().stream()).toList();
  }

  /** For the JVM's copy of Dueloop's core, and for that of a process. */
  private static List<Hook> anyCore() {
    String dump = "The JVM's thread dumps tell of real threads.";
    return List.of(
        inside(
            CORE + "util.Jdk.canCarry",
            "Guards.no",
            "A simulated thread is virtual, and cannot carry another."),
        inside(
            "io.dueloop.task.Diagnostics.adviseOnThreads",
            "Guards.nothing",
            "No flag would let it carry one."),
        call(
            THREAD + "start()",
            in(CORE + "thread.TaskThread"),
            "DueloopHooks.startTask",
            "A loop and its tasks take turns with no delay."),
        inside(
            CORE + "thread.EagerGate.spin",
            "Guards.no",
            "The thread that it waits for cannot run meanwhile."),
        inside(
            CORE + "util.Spinner.runsBesideOthers",
            "Guards.no",
            "The thread that it would spin for cannot run meanwhile."),
        inside(
            CORE + "loop.IdleWait.leadNanos",
            "DueloopHooks.noLead",
            "Time stands still during a spin before a deadline."),
        inside(
            CORE + "util.SharedThreads.preload",
            "Guards.nothing",
            "Loading takes no simulated time, and only a JVM's first run would have the thread."),
        inside(CORE + "thread.LockOwners.behind", "DueloopHooks.ownersBehind", dump),
        inside(CORE + "thread.LockOwners.initializesWantedClass", "Guards.no", dump));
  }

  /** For the JVM's copy, which ordinary hosts share with each other and with real loops. */
  private static List<Hook> sharedCore() {
    String shared = "DueloopHooks.sharesCore";
    String nothing = "Guards.nothing";
    String watchdog = "The one watchdog is a real thread, with real time.";
    String exit = "The JVM's exit must neither stop a host's loops nor wait for them.";
    String pools = "The pools' threads and limits serve the whole JVM.";
    String state = "A boot must leave nothing to the next.";
    return List.of(
        Hook.of(
            Kind.AROUND,
            "<clinit>",
            "DueloopHooks.enterInitializer",
            "DueloopHooks.leaveInitializer",
            in(CORE, "io.dueloop.sync.", "io.dueloop.process."),
            "The threads that are made here outlive the boot."),
        instead(CORE + "watchdog.Watchdog.watch", shared, nothing, watchdog),
        instead(CORE + "watchdog.Watchdog.needSampleEvery", shared, nothing, watchdog),
        instead(CORE + "signal.ProcessExit.runBegins", shared, "DueloopHooks.mayBegin", exit),
        instead(CORE + "signal.ProcessExit.closeServiceAtExit", shared, nothing, exit),
        instead(CORE + "signal.ProcessExit.closeLoopAtExit", shared, nothing, exit),
        instead(
            CORE + "signal.ProcessSignal.named",
            shared,
            "DueloopHooks.refuseSignals",
            "A real signal would reach its listeners."),
        read(CORE + "thread.Workers.POOL", NOT_JDK, "DueloopHooks.workers", pools),
        instead(CORE + "thread.JobQueue.execute", shared, "DueloopHooks.runAtOnce", pools),
        instead(CORE + "thread.CallPool.setLimit", shared, nothing, pools),
        read("io.dueloop.EventLoop$Builder.UNNAMED", NOT_JDK, "DueloopHooks.loopNumbers", state),
        read(CORE + "job.RaceLosers.TASKS", NOT_JDK, "DueloopHooks.raceLosers", state));
  }

  private static List<Hook> network() {
    return Stream.of(sockets(), names(), networkDefaults(), networkLibraries())
        .flatMap(List::stream)
        .toList();
  }

  private static List<Hook> sockets() {
    String provider = "sun.nio.ch.SelectorProviderImpl.";
    String ofPlatform = SocketHooks.providerClass() + ".";
    String copies = "Libraries keep copies of the provider, so it must ask who calls it each time.";
    return List.of(
        instead(
            ofPlatform + "openSelector",
            "SocketHooks.hasSelectors",
            "SocketHooks.selector",
            copies),
        inside(provider + "openSocketChannel()", "SocketHooks.channel", copies),
        inside(provider + "openSocketChannel(L", "SocketHooks.channelOf", copies),
        inside(provider + "openServerSocketChannel()", "SocketHooks.listener", copies),
        inside(provider + "openServerSocketChannel(L", "SocketHooks.listenerOf", copies),
        inside(provider + "openDatagramChannel()", "SocketHooks.datagrams", copies),
        inside(provider + "openDatagramChannel(L", "SocketHooks.datagramsOf", copies),
        inside(provider + "openPipe", "SocketHooks.pipe", copies),
        inside(
            "java.lang.System.inheritedChannel",
            "SocketHooks.inherited",
            "It would be a real socket."),
        inside(
            "java.net.SocketImpl.createPlatformSocketImpl",
            "SocketHooks.plainSocket",
            "It is behind each Socket and ServerSocket."),
        instead(
            "java.net.DatagramSocket.createDelegate",
            "SocketHooks.needsDelegate",
            "SocketHooks.plainDatagrams",
            "It is behind each DatagramSocket."));
  }

  private static List<Hook> networkDefaults() {
    String net = "java.net.";
    String https = "javax.net.ssl.HttpsURLConnection.";
    String own = "What one boot sets must reach no other.";
    String sessions = "It would resume the TLS sessions of other boots.";
    return List.of(
        read(
            "kac:Lsun/net/www/http/KeepAliveCache;",
            JDK,
            "NetworkDefaults.idleConnections",
            "HttpURLConnection would reuse the connections of other boots."),
        read(
            "sun.net.www.http.KeepAliveStreamCleaner.MAX_DATA_REMAINING",
            JDK,
            "NetworkDefaults.mostToDrain",
            "One thread drains the unread responses of the whole JVM."),
        read(
            "sun.net.www.protocol.http.AuthCacheImpl.caches",
            JDK,
            "NetworkDefaults.credentials",
            "HttpURLConnection would send those of other boots."),
        read(net + "ProxySelector.theProxySelector", JDK, "NetworkDefaults.proxies", own),
        inside(net + "ProxySelector.setDefault", "NetworkDefaults.setProxies", own),
        read(net + "CookieHandler.cookieHandler", JDK, "NetworkDefaults.cookies", own),
        inside(net + "CookieHandler.setDefault", "NetworkDefaults.setCookies", own),
        read(net + "ResponseCache.theResponseCache", JDK, "NetworkDefaults.responses", own),
        inside(net + "ResponseCache.setDefault", "NetworkDefaults.setResponses", own),
        read(net + "Authenticator.theAuthenticator", JDK, "NetworkDefaults.authenticator", own),
        inside(net + "Authenticator.setDefault(", "NetworkDefaults.setAuthenticator", own),
        read(https + "defaultHostnameVerifier", JDK, "NetworkDefaults.verifier", own),
        inside(https + "setDefaultHostnameVerifier", "NetworkDefaults.setVerifier", own),
        inside(https + "getDefaultSSLSocketFactory", "TlsDefaults.factory", sessions),
        inside(https + "setDefaultSSLSocketFactory", "TlsDefaults.setFactory", own),
        inside("javax.net.ssl.SSLContext.getDefault(", "TlsDefaults.context", sessions),
        inside("javax.net.ssl.SSLContext.setDefault", "TlsDefaults.setContext", own));
  }

  private static List<Hook> networkLibraries() {
    String threads = "Ordinary hosts share this class, and must not share its threads.";
    return List.of(
        read(
            "INSTANCE:Lio/netty/util/concurrent/GlobalEventExecutor;",
            NOT_JDK,
            "LibraryStatics.nettyExecutor",
            threads),
        read(
            "INSTANCE:Lio/grpc/netty/shaded/io/netty/util/concurrent/GlobalEventExecutor;",
            NOT_JDK,
            "LibraryStatics.nettyExecutor",
            threads),
        read(
            "UNAVAILABILITY_CAUSE:Ljava/lang/Throwable;",
            (origin, type, method) -> type.contains("io/netty/"),
            "LibraryStatics.whyNotNative",
            "A program that asks must pick NIO, even if Netty has loaded its native code outside."),
        read(
            "holder:Lio/grpc/internal/SharedResourceHolder;",
            NOT_JDK,
            "LibraryStatics.grpcResources",
            threads));
  }

  private static List<Hook> names() {
    String address = "java.net.InetAddress.";
    String card = "java.net.NetworkInterface.";
    String real = "It would ask a real name server, and fill a cache of the JVM's.";
    String range = "Hosts are in 127.77/16, and libraries treat loopback addresses apart.";
    String fixed = "A host has the same two interfaces on every machine.";
    return List.of(
        inside(address + "getAllByName0(Ljava/lang/String;Z", "NameHooks.addressesOf", real),
        inside(address + "getHostFromNameService", "NameHooks.nameOf", real),
        inside(address + "getLocalHost", "NameHooks.localHost", real),
        inside(
            address + "isReachable(Ljava", "NameHooks.isReachable", "It would send a real packet."),
        instead(
            "java.net.Inet4Address.isLoopbackAddress", "NameHooks.isOfHost", "Guards.no", range),
        instead(
            "java.net.Inet4Address.isSiteLocalAddress",
            "NameHooks.isOfHost",
            "NameHooks.isOfHost",
            range),
        inside(card + "getNetworkInterfaces", "InterfaceHooks.enumeration", fixed),
        inside(card + "networkInterfaces", "InterfaceHooks.all", fixed),
        inside(card + "getByName(", "InterfaceHooks.byName", fixed),
        inside(card + "getByIndex(", "InterfaceHooks.byIndex", fixed),
        inside(card + "getByInetAddress(", "InterfaceHooks.byAddress", fixed),
        inside(card + "isUp(", "InterfaceHooks.isUp", fixed),
        inside(card + "isLoopback(", "InterfaceHooks.isLoopback", fixed),
        inside(card + "isPointToPoint", "Guards.no", fixed),
        inside(card + "supportsMulticast(", "Guards.no", fixed),
        inside(card + "getHardwareAddress", "InterfaceHooks.hardwareAddress", fixed),
        inside(card + "getMTU(", "InterfaceHooks.mtu", fixed));
  }

  private static List<Hook> files() {
    return Stream.of(fileNames(), fileStreams(), paths(), realFiles())
        .flatMap(List::stream)
        .toList();
  }

  /** All that {@code java.io.File} asks of the system. */
  private static List<Hook> fileNames() {
    String system = "java.io.UnixFileSystem.";
    String onDisk = "FileHooks.isOnDisk";
    String same = "A token must replay on another machine.";
    String asks = "It would ask the real disk.";
    String changes = "It would change the real disk.";
    return List.of(
        inside(system + "resolve(Ljava/io/File;", "FileHooks.absolute", same),
        inside(system + "canonicalize", "FileHooks.canonical", asks),
        read("java.io.File$TempDirectory.TMPDIR", JDK, "FileHooks.temporaryFolder", same),
        instead(system + "getBooleanAttributes", onDisk, "FileHooks.flags", asks),
        instead(system + "hasBooleanAttributes", onDisk, "FileHooks.hasFlags", asks),
        instead(system + "getLastModifiedTime", onDisk, "FileHooks.modified", asks),
        instead(system + "getLength", onDisk, "FileHooks.length", asks),
        instead(system + "checkAccess", "FileHooks.decidesAccess", "FileHooks.mayAccess", asks),
        inside(system + "list", "FileHooks.list", asks),
        inside(system + "getSpace", "FileHooks.space", same),
        inside(system + "getNameMax", "FileHooks.longestName", same),
        inside(system + "setPermission", "FileHooks.setPermission", changes),
        inside(system + "setReadOnly", "FileHooks.setReadOnly", changes),
        inside(system + "setLastModifiedTime", "FileHooks.setModified", changes),
        inside(system + "createFileExclusively", "FileHooks.create", changes),
        inside(system + "createDirectory", "FileHooks.createDirectory", changes),
        inside(system + "delete", "FileHooks.delete", changes),
        inside(system + "rename", "FileHooks.rename", changes),
        inside(
            "java.io.DeleteOnExitHook.add",
            "FileHooks.deleteOnExit",
            "The JVM would delete the real file of that name."));
  }

  /** Each method of the streams that calls a native one. */
  private static List<Hook> fileStreams() {
    String input = "java.io.FileInputStream.";
    String output = "java.io.FileOutputStream.";
    String random = "java.io.RandomAccessFile.";
    String onDisk = "StreamHooks.isOnDisk";
    String writes = "StreamHooks.writesToDisk";
    String hasFile = "StreamHooks.hasFile";
    String opens = "It would open a real file.";
    String number = "The native code needs a real descriptor.";
    return List.of(
        instead(input + "open", "StreamHooks.opensOnDisk", "StreamHooks.openInput", opens),
        inside(output + "open", "StreamHooks.openOutput", opens),
        instead(random + "open", "StreamHooks.opensOnDiskIn", "StreamHooks.openRandom", opens),
        instead(input + "read()", onDisk, "StreamHooks.readOne", number),
        instead(input + "read([B)", onDisk, "StreamHooks.readAll", number),
        instead(input + "read([BII)", onDisk, "StreamHooks.read", number),
        instead(input + "length", onDisk, "StreamHooks.length", number),
        instead(input + "position", onDisk, "StreamHooks.position", number),
        instead(input + "skip", onDisk, "StreamHooks.skip", number),
        instead(input + "available", onDisk, "StreamHooks.available", number),
        instead(input + "isRegularFile", onDisk, "StreamHooks.isRegularFile", number),
        instead(random + "readBytes", onDisk, "StreamHooks.read", number),
        instead(random + "seek", onDisk, "StreamHooks.seek", number),
        instead(random + "length", onDisk, "StreamHooks.length", number),
        instead(output + "write(I)", writes, "StreamHooks.writeOne", number),
        instead(output + "write([B)", writes, "StreamHooks.writeAll", number),
        instead(output + "write([BII)", writes, "StreamHooks.write", number),
        instead(random + "implWrite", writes, "StreamHooks.writeOne", number),
        instead(random + "implWriteBytes", writes, "StreamHooks.write", number),
        instead(random + "setLength", writes, "StreamHooks.setLength", number),
        call(random + "read0", JDK, "StreamHooks.readOneOfAny", number),
        Hook.of(
            Kind.NATIVE,
            random + "getFilePointer",
            "StreamHooks.positionOfAny",
            null,
            JDK,
            "It is public and native, and subclasses override it."),
        instead("java.io.FileDescriptor.valid", hasFile, "StreamHooks.isValid", number),
        instead("java.io.FileDescriptor.sync", hasFile, "StreamHooks.sync", number),
        instead(
            "sun.nio.ch.FileChannelImpl.open",
            hasFile,
            "StreamHooks.channel",
            "It makes each stream's channel."),
        instead(
            "java.io.FileCleanable.register",
            hasFile,
            "Guards.nothing",
            "The end of the boot closes it."));
  }

  /** The default file system of {@code java.nio.file}. */
  private static List<Hook> paths() {
    String unix = "sun.nio.fs.UnixFileSystemProvider.";
    String base = "sun.nio.fs.AbstractFileSystemProvider.";
    String onDisk = "PathHooks.isOnDisk";
    String same = "A token must replay on another machine.";
    String asks = "It would ask the real disk.";
    String changes = "It would change the real disk.";
    String opens = "It would open a real file.";
    return List.of(
        inside("sun.nio.fs.UnixFileSystem.defaultDirectory", "PathHooks.workingDirectory", same),
        inside("sun.nio.fs.UnixFileSystem.getFileStores", "PathHooks.stores", same),
        inside(unix + "getFileStore(Ljava", "PathHooks.store", same),
        read("java.nio.file.TempFileHelper.tmpdir", JDK, "PathHooks.temporaryFolder", same),
        inside("sun.nio.fs.UnixPath.toRealPath", "PathHooks.realPath", asks),
        instead(
            "sun.nio.fs.UnixPath.toUri",
            "PathHooks.leadsToDisk",
            "PathHooks.uri",
            "It asks whether the path is a folder."),
        instead(unix + "newFileChannel", "PathHooks.opensOnDisk", "PathHooks.open", opens),
        instead(unix + "newByteChannel", "PathHooks.opensOnDisk", "PathHooks.open", opens),
        instead(
            "java.nio.file.spi.FileSystemProvider.newInputStream",
            onDisk,
            "PathHooks.input",
            "No interrupt may close such a stream."),
        instead(
            "java.nio.file.spi.FileSystemProvider.newOutputStream",
            onDisk,
            "PathHooks.output",
            "No interrupt may close such a stream."),
        instead(unix + "exists", onDisk, "PathHooks.exists", asks),
        instead(unix + "isReadable", onDisk, "PathHooks.exists", asks),
        instead(unix + "isExecutable", onDisk, "PathHooks.isExecutable", asks),
        instead(unix + "readSymbolicLink", onDisk, "PathHooks.readLink", asks),
        instead(unix + "readAttributesIfExists", onDisk, "PathHooks.attributesIfExists", asks),
        instead(base + "readAttributes", onDisk, "PathHooks.attributes", asks),
        Hook.of(
            Kind.INSTEAD,
            "getFileAttributeView(Ljava/nio/file/Path;Ljava/lang/Class;",
            "PathHooks.view",
            onDisk,
            in("sun.nio.fs."),
            "Each system's provider has views of its own."),
        inside(unix + "isWritable", "PathHooks.exists", asks),
        inside(unix + "newDirectoryStream", "PathHooks.list", asks),
        instead(unix + "checkAccess", "PathHooks.decidesAccess", "PathHooks.checkAccess", asks),
        instead(unix + "isSameFile", "PathHooks.isEitherOnDisk", "PathHooks.isSameFile", asks),
        instead(base + "setAttribute", onDisk, "PathHooks.setAttribute", changes),
        inside(unix + "createDirectory", "PathHooks.createDirectory", changes),
        inside(unix + "implDelete", "PathHooks.delete", changes),
        inside(unix + "copy", "PathHooks.copy", changes),
        inside(unix + "move", "PathHooks.move", changes),
        instead(
            "java.nio.file.CopyMoveHelper.moveToForeignTarget",
            "PathHooks.shareTheDisk",
            "PathHooks.rename",
            "Between Path.of and SimHost.disk(), the JDK would copy and delete."));
  }

  /** What the disk lacks, and the last guards before the real one. */
  private static List<Hook> realFiles() {
    String unix = "sun.nio.fs.UnixFileSystemProvider.";
    String system = "sun.nio.fs.UnixNativeDispatcher.";
    String channel = "sun.nio.ch.FileChannelImpl.";
    String lacks = "A host's disk has no such thing.";
    String opened = "The set-up may have opened a real file.";
    List<Hook> hooks =
        new ArrayList<>(
            List.of(
                inside(unix + "newAsynchronousFileChannel", "PathHooks.openAsynchronous", lacks),
                inside(unix + "createLink", "PathHooks.link", lacks),
                inside(unix + "createSymbolicLink", "PathHooks.link", lacks),
                Hook.of(
                    Kind.BEFORE,
                    "newWatchService",
                    "RealFileGuards.watch",
                    null,
                    in("sun.nio.fs."),
                    lacks),
                before("sun.nio.fs.UnixPath.register", "RealFileGuards.watch", lacks),
                before(
                    system + "copyToNativeBuffer",
                    "RealFileGuards.reach",
                    "Every path passes here on its way to the system."),
                before(
                    system + "open",
                    "RealFileGuards.open",
                    "The JDK and the class path are only for reading."),
                before(channel + "transferTo", "RealFileGuards.transfer", opened),
                before(channel + "mapInternal", "RealFileGuards.map", opened)));
    for (String name : List.of("write", "truncate", "transferFrom", "lock", "tryLock")) {
      hooks.add(before(channel + name, "RealFileGuards.write", opened));
    }
    String calls =
        "openat fstatat link symlink unlink unlinkat mknod rename renameat mkdir rmdir chown lchown"
            + " fchown chmod fchmod fchmodat futimens utimensat fsetxattr fremovexattr getpwnam getgrnam";
    for (String name : calls.split(" ", -1)) {
      hooks.add(
          before(
              system + name,
              "RealFileGuards.call",
              "It changes a real file, or names none by its path."));
    }
    return hooks;
  }

  /** A row for each of a class's members, which spaces separate. */
  private static List<Hook> rows(String owner, String members, Function<String, Hook> row) {
    return Stream.of(members.split(" ")).map(name -> row.apply(owner + "." + name)).toList();
  }

  private static List<Hook> output() {
    String system = "java.lang.System.";
    String own = "Each boot has its own standard streams.";
    String kept = "A logger may keep it after another has taken its place.";
    String console = "OutputHooks.console";
    String isOutput = "OutputHooks.isStandardOutput";
    String isInput = "OutputHooks.isStandardInput";
    String channel = "Refusals.consoleChannel";
    List<Hook> hooks =
        new ArrayList<>(
            List.of(
                read(system + "out", EVERYWHERE, "OutputHooks.out", own),
                read(system + "err", EVERYWHERE, "OutputHooks.err", own),
                read(system + "in", EVERYWHERE, "OutputHooks.in", own),
                inside(system + "setOut(", "OutputHooks.setOut", own),
                inside(system + "setErr(", "OutputHooks.setErr", own),
                inside(system + "setIn(", "OutputHooks.setIn", own),
                before(system + "setOut(", "OutputHooks.remember", kept),
                before(system + "setErr(", "OutputHooks.remember", kept),
                inside(system + "console", "MachineHooks.none", "A host has no terminal."),
                instead("java.io.FileOutputStream.getChannel", isOutput, channel, own),
                instead("java.io.FileInputStream.getChannel", isInput, channel, own)));
    for (Method method : PrintStream.class.getDeclaredMethods()) {
      if (Modifier.isPublic(method.getModifiers()) && !method.isBridge()) {
        hooks.add(
            divert(
                "java.io.PrintStream." + method.getName() + Type.getMethodDescriptor(method),
                "OutputHooks.isConsole",
                console,
                "A host's lines are its events. Surefire and others override each method."));
      }
    }
    hooks.addAll(
        rows(
            "java.io.FileOutputStream",
            "write(I)V write([B)V write([BII)V close()V",
            method -> divert(method, isOutput, console, "Log4j writes to FileDescriptor.out.")));
    hooks.addAll(
        rows(
            "java.io.FileInputStream",
            "read()I read([B)I read([BII)I readAllBytes()[B readNBytes(I)[B skip(J)J available()I"
                + " transferTo(Ljava/io/OutputStream;)J close()V",
            method -> divert(method, isInput, "OutputHooks.input", own)));
    return hooks;
  }

  private static List<Hook> logging() {
    String logger = "java.util.logging.Logger.";
    String process = "A process configures its own loggers.";
    String handlers = "A shared logger would keep a boot's handlers, and their classes.";
    String setting = "It is put back after the run.";
    String oneBoot = "LoggingHooks.isForOneBoot";
    return List.of(
        read("java.util.logging.LogManager.manager", JDK, "LoggingHooks.manager", process),
        read(logger + "global", EVERYWHERE, "LoggingHooks.global", process),
        instead(logger + "addHandler", oneBoot, "LoggingHooks.addHandler", handlers),
        instead(logger + "removeHandler", oneBoot, "LoggingHooks.removeHandler", handlers),
        instead(
            logger + "accessCheckedHandlers",
            "LoggingHooks.hasOwnHandlers",
            "LoggingHooks.handlers",
            handlers),
        before(logger + "setLevel", "LoggingHooks.changing", setting),
        before(logger + "setFilter", "LoggingHooks.changing", setting),
        before(logger + "setUseParentHandlers", "LoggingHooks.changing", setting));
  }

  /** The methods give a host this answer of {@code MachineHooks}. */
  private static List<Hook> answer(String owner, String methods, String answer, String reason) {
    return rows(owner, methods, method -> inside(method, "MachineHooks." + answer, reason));
  }

  private static List<Hook> machine() {
    String alone = "A boot is alone on its machine.";
    String differs = "The real figure differs from run to run.";
    String handle = "java.lang.ProcessHandleImpl";
    String beans = "sun.management.";
    String os = "com.sun.management.internal.OperatingSystemImpl";
    String lookup = "java.lang.invoke.MethodHandles$Lookup.";
    String clock = "A handle, and so reflection, would read the real clock.";
    return Stream.of(
            answer(handle, "get(", "process", alone),
            answer(handle, "parent(", "empty", alone),
            answer(handle, "children descendants", "emptyStream", alone),
            answer(handle, "info(", "processInfo", differs),
            answer("java.lang.System", "getenv()", "environment", "A token must replay elsewhere."),
            answer("jdk.internal.misc.Signal", "handle(", "defaultSignalHandler", "None comes."),
            answer(beans + "RuntimeImpl", "getUptime", "uptime", differs),
            answer(beans + "RuntimeImpl", "getStartTime", "startTime", differs),
            answer(beans + "RuntimeImpl", "getInputArguments", "emptyList", differs),
            answer(
                beans + "MemoryImpl",
                "getHeapMemoryUsage getNonHeapMemoryUsage",
                "memoryUsage",
                differs),
            answer(
                "java.lang.management.ManagementFactory",
                "getGarbageCollectorMXBeans getMemoryPoolMXBeans getMemoryManagerMXBeans",
                "emptyList",
                differs),
            answer(
                beans + "BaseOperatingSystemImpl", "getAvailableProcessors", "processors", differs),
            answer(beans + "BaseOperatingSystemImpl", "getSystemLoadAverage", "noLoad", differs),
            answer(os, "getCpuLoad getProcessCpuLoad", "noLoad", differs),
            answer(
                os,
                "getTotalMemorySize getFreeMemorySize getCommittedVirtualMemorySize",
                "memory",
                differs),
            answer(
                os,
                "getProcessCpuTime getOpenFileDescriptorCount getTotalSwapSpaceSize getFreeSwapSpaceSize",
                "zero",
                differs),
            answer(os, "getMaxFileDescriptorCount", "mostOpenFiles", differs),
            answer(
                beans + "ThreadImpl",
                "getThreadCount getPeakThreadCount getDaemonThreadCount",
                "threadCount",
                differs),
            answer(
                beans + "ThreadImpl",
                "getCurrentThreadCpuTime getCurrentThreadUserTime getThreadCpuTime(J) getThreadUserTime(J) getTotalStartedThreadCount",
                "zero",
                differs),
            List.of(
                instead(
                    lookup + "findStatic(", "MachineHooks.isClock", "MachineHooks.clock", clock),
                instead(
                    lookup + "unreflect(",
                    "MachineHooks.isClockMethod",
                    "MachineHooks.clockOf",
                    clock),
                inside(
                    "java.lang.ref.Finalizer.register",
                    "Guards.nothing",
                    "A real thread would run the host's finalize later.")))
        .flatMap(List::stream)
        .toList();
  }

  private static List<Hook> nativeCode() {
    String anything = "Native code can reach anything.";
    String foreign = "NativeHooks.foreignFunction";
    Scope transports =
        (origin, type, method) ->
            type.endsWith("/channel/epoll/Epoll")
                || type.endsWith("/channel/kqueue/KQueue")
                || type.endsWith("/channel/uring/IoUring");
    Scope butNettysMalloc =
        (origin, type, method) ->
            origin != Origin.JDK && !type.contains("/netty/util/internal/Cleaner");
    return List.of(
        before("java.lang.Runtime.load0", "NativeHooks.loading", anything),
        before("java.lang.Runtime.loadLibrary0", "NativeHooks.loading", anything),
        before("jdk.internal.foreign.abi.AbstractLinker.downcallHandle(", foreign, anything),
        before("jdk.internal.foreign.abi.AbstractLinker.upcallStub", foreign, anything),
        before("java.lang.foreign.SymbolLookup.libraryLookup", foreign, anything),
        result(
            "java.lang.foreign.Linker.downcallHandle",
            butNettysMalloc,
            "NativeHooks.guarded",
            anything),
        Hook.of(
            Kind.INSTEAD,
            "isAvailable()Z",
            "Guards.no",
            "Guards.inside",
            transports,
            "Netty, shaded or not, must choose NIO even if its library was loaded outside."));
  }

  private static List<Hook> realThreads() {
    String real = "A real worker would run the host's code on the real machine.";
    return List.of(
        before(CONCURRENT + "ThreadPoolExecutor.execute", "HandOffs.toExecutor", real),
        before(
            CONCURRENT + "ScheduledThreadPoolExecutor.delayedExecute", "HandOffs.toExecutor", real),
        before(CONCURRENT + "ForkJoinPool.poolSubmit", "HandOffs.toPool", real),
        before(CONCURRENT + "ForkJoinPool.externalSubmit", "HandOffs.toPool", real),
        before("java.util.Timer.sched(", "HandOffs.toTimer", real),
        before(
            CONCURRENT + "locks.LockSupport.unpark",
            "HandOffs.waking",
            "Any queue wakes its taker so."));
  }

  /** The methods fail the run with this one of the {@code Refusals}. */
  private static List<Hook> refuse(String owner, String methods, String refusal, String reason) {
    return rows(owner, methods, method -> before(method, "Refusals." + refusal, reason));
  }

  /** Below what is simulated, for sockets that were made outside or by a way that we missed. */
  private static List<Hook> realSockets() {
    String nio = "sun.nio.ch.";
    String socket = "realSocket";
    String real = "It is the system's.";
    String channel = "ensureOpen implCloseSelectableChannel";
    String transfers = "read readv write writev";
    return Stream.of(
            refuse(nio + "Net", "socket serverSocket bind connect", socket, real),
            refuse(nio + "SocketDispatcher", transfers, socket, real),
            refuse(nio + "DatagramDispatcher", transfers, socket, real),
            refuse(
                nio + "NioSocketImpl",
                "ensureOpen ensureOpenAndConnected connect close",
                socket,
                real),
            refuse(nio + "SocketChannelImpl", channel + " ensureOpenAndConnected", socket, real),
            refuse(nio + "ServerSocketChannelImpl", channel, socket, real),
            refuse(nio + "DatagramChannelImpl", channel, socket, real),
            refuse(nio + "SelectorImpl", "lockAndDoSelect register", socket, real),
            refuse(nio + "UnixDomainSockets", "socket bind connect", "unixSocket", real),
            refuse(
                "java.net.InetAddress$PlatformResolver",
                "lookupByName lookupByAddress",
                "realResolver",
                real),
            List.of(
                Hook.of(
                    Kind.BEFORE,
                    "wakeup()Ljava/nio/channels/Selector;",
                    "Refusals.realSocket",
                    null,
                    in(nio),
                    "This is how a real event loop is given work.")))
        .flatMap(List::stream)
        .toList();
  }

  private static List<Hook> refusals() {
    String process = "It would act on a real process.";
    String async = "asynchronousChannel";
    String ports = "The system completes its operations, on real threads.";
    String channels = "java.nio.channels.";
    String files = "They are kept in real files, by a real timer.";
    String jmx = "javax.management.remote.";
    String rmi = "RMI's listeners and threads serve the whole JVM.";
    return Stream.of(
            refuse("java.lang.ProcessImpl", "start destroy", "subprocess", process),
            refuse(
                "java.lang.ProcessHandleImpl", "destroyProcess completion", "subprocess", process),
            refuse("jdk.internal.misc.Signal", "raise", "signal", process),
            refuse("com.sun.tools.attach.VirtualMachine", "attach list", "attach", process),
            List.of(
                Hook.of(
                    Kind.BEFORE,
                    "getInstrumentation()Ljava/lang/instrument/Instrumentation;",
                    "Refusals.mockito",
                    null,
                    in("org.mockito.internal.PremainAttachAccess"),
                    "It goes on to attach to the JVM, and to give that a jar on the host's disk.")),
            refuse(channels + "spi.AsynchronousChannelProvider", "provider", async, ports),
            refuse(channels + "AsynchronousSocketChannel", "<init>", async, ports),
            refuse(channels + "AsynchronousServerSocketChannel", "<init>", async, ports),
            refuse("sun.nio.ch.AsynchronousSocketChannelImpl", "begin read write", async, ports),
            refuse("sun.nio.ch.AsynchronousServerSocketChannelImpl", "begin accept", async, ports),
            refuse(
                "com.sun.jndi.dns.DnsClient", "query queryZone", "dnsQuery", "No host serves DNS."),
            refuse("java.util.prefs.Preferences", "userRoot systemRoot", "preferences", files),
            refuse(
                "java.util.prefs.AbstractPreferences",
                "get put remove node removeNode sync flush",
                "preferences",
                files),
            refuse(jmx + "JMXConnectorFactory", "newJMXConnector", "jmxConnector", rmi),
            refuse(jmx + "JMXConnectorServerFactory", "newJMXConnectorServer", "jmxConnector", rmi),
            refuse(
                "io.dueloop.internal.loop.World",
                "refusal",
                "bySimulator",
                "A catch must not hide it."))
        .flatMap(List::stream)
        .toList();
  }
}
