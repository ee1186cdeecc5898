package io.dueloop.bench.process;

import io.dueloop.bench.harness.Meter;
import io.dueloop.bench.harness.PlainJava;
import io.dueloop.bench.harness.PlainJava.Sizes;
import io.dueloop.bench.harness.Workload;
import io.dueloop.process.Subprocess;
import io.dueloop.task.TaskGroup;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

/** Subprocesses, beside {@link Process} on virtual threads. The children's CPU is not counted. */
public final class ProcessWorkloads {
  private static final String WORD = "hello";
  private static final int BLOCK = 64 << 10;
  private static final ExecutorService THREADS = Executors.newVirtualThreadPerTaskExecutor();

  private ProcessWorkloads() {}

  public static List<Workload> all() {
    return List.of(
        PlainJava.inTask(
            "subprocess",
            "Subprocess.run of echo, against a Process whose outputs are both read",
            new Sizes(1, "a child alone", 20, "a child among 20"),
            ProcessWorkloads::runInTasks,
            ProcessWorkloads::runOnThreads),
        PlainJava.inTask(
            "child-output",
            "Starting a child and reading its output in blocks of 64 KiB",
            new Sizes(1 << 20, "1 MiB", 128 << 20, "128 MiB"),
            ProcessWorkloads::readSubprocess,
            ProcessWorkloads::readProcess));
  }

  private static long runInTasks(int children) throws IOException {
    if (children == 1) {
      return runSubprocess();
    }
    TaskGroup.run(
        group -> {
          for (int i = 0; i < children; i++) {
            group.spawn(ProcessWorkloads::runSubprocess);
          }
        });
    return children;
  }

  private static long runOnThreads(int children) throws Exception {
    if (children == 1) {
      return runProcess();
    }
    List<Callable<Long>> runs = Collections.nCopies(children, ProcessWorkloads::runProcess);
    for (Future<Long> run : THREADS.invokeAll(runs)) {
      run.get();
    }
    return children;
  }

  private static long runSubprocess() throws IOException {
    Subprocess.Result result = Subprocess.run(new ProcessBuilder("echo", WORD));
    return checked(result.status(), result.stderr(), result.stdout().length, WORD.length() + 1);
  }

  private static long runProcess() throws Exception {
    Process child = new ProcessBuilder("echo", WORD).start();
    child.getOutputStream().close();
    Future<byte[]> errors = THREADS.submit(child.getErrorStream()::readAllBytes);
    byte[] output = child.getInputStream().readAllBytes();
    return checked(child.waitFor(), errors.get(), output.length, WORD.length() + 1);
  }

  private static ProcessBuilder zeros(int count) {
    return new ProcessBuilder("head", "-c", String.valueOf(count), "/dev/zero");
  }

  private static long readSubprocess(int size) throws IOException {
    try (Subprocess child = Subprocess.start(zeros(size))) {
      ByteBuffer block = ByteBuffer.allocate(BLOCK);
      long total = 0;
      for (int count; (count = child.stdout().read(block.clear())) >= 0; ) {
        total += count;
      }
      Meter.check(child.stderr().readLine() == null, "the child printed an error");
      return checked(child.waitFor(), new byte[0], total, size);
    }
  }

  private static long readProcess(int size) throws Exception {
    Process child = zeros(size).start();
    Future<byte[]> errors = THREADS.submit(child.getErrorStream()::readAllBytes);
    byte[] block = new byte[BLOCK];
    long total = 0;
    for (int count; (count = child.getInputStream().read(block)) >= 0; ) {
      total += count;
    }
    return checked(child.waitFor(), errors.get(), total, size);
  }

  private static long checked(int status, byte[] errors, long printed, long expected) {
    Meter.check(status == 0 && errors.length == 0, "the child failed");
    Meter.check(printed == expected, "output is missing");
    return 1;
  }
}
