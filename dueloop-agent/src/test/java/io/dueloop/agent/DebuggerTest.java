package io.dueloop.agent;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.jdi.Bootstrap;
import com.sun.jdi.StackFrame;
import com.sun.jdi.VirtualMachine;
import com.sun.jdi.connect.Connector;
import com.sun.jdi.connect.ListeningConnector;
import com.sun.jdi.event.BreakpointEvent;
import com.sun.jdi.event.ClassPrepareEvent;
import com.sun.jdi.event.Event;
import com.sun.jdi.event.EventSet;
import com.sun.jdi.event.VMDisconnectEvent;
import com.sun.jdi.request.BreakpointRequest;
import com.sun.jdi.request.ClassPrepareRequest;
import com.sun.jdi.request.EventRequest;
import com.sun.jdi.request.EventRequestManager;
import io.dueloop.sim.Simulation;
import io.dueloop.sim.SimulationFailure;
import io.dueloop.testing.ChildJvm;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A token gives the same failure in a JVM that a debugger stops. */
@Tag("slow")
class DebuggerTest extends AgentFixture {
  /** Two threads add to a balance, and can lose an update. */
  public static final class Bank {
    private static int balance;

    public static void main(String[] args) throws InterruptedException {
      Thread other = new Thread(Bank::deposit);
      other.start();
      deposit();
      other.join();
      audit(balance);
    }

    private static void deposit() {
      for (int i = 0; i < 50; i++) {
        write(read() + 1);
      }
    }

    private static synchronized int read() {
      return balance;
    }

    private static synchronized void write(int amount) {
      balance = amount;
    }

    private static void audit(int total) {
      if (total != 100) {
        throw new AssertionError("The balance is " + total + ".");
      }
    }
  }

  public static final class Replay {
    static void scenario(Simulation sim) {
      sim.process("bank", Bank.class);
    }

    public static void main(String[] args) {
      try {
        Simulation.replay(args[0], Replay::scenario);
      } catch (SimulationFailure failure) {
        System.out.println(failure.getMessage());
        System.out.println(failure.events());
      }
    }
  }

  @Test
  void aTokenReplaysThroughABreakpointThatOutlastsTheLimitOnAStep() throws Exception {
    SimulationFailure found = failure(200, Replay::scenario);
    ListeningConnector connector =
        Bootstrap.virtualMachineManager().listeningConnectors().stream()
            .filter(each -> each.transport().name().equals("dt_socket"))
            .findFirst()
            .orElseThrow();
    Map<String, Connector.Argument> settings = connector.defaultArguments();
    settings.get("localAddress").setValue("127.0.0.1");
    settings.get("timeout").setValue("60000");
    String address = connector.startListening(settings).replaceAll(".*:", "127.0.0.1:");
    List<String> flags = new ArrayList<>(ChildJvm.agentFlags());
    flags.add("-agentlib:jdwp=transport=dt_socket,address=" + address);
    flags.add("-Ddueloop.sim.stepSeconds=1");
    flags.add("-Ddueloop.sim.dir=target/simulations");

    try (ChildJvm child = new ChildJvm("", flags, Replay.class, found.token())) {
      List<String> totals = totalsSeen(connector.accept(settings));

      assertThat(totals).isNotEmpty();
      assertThat(found).hasMessageContaining("The balance is " + totals.getFirst() + ".");
      assertThat(child.finish(0))
          .contains("The balance is " + totals.getFirst() + ".", found.events().toString());
    } finally {
      connector.stopListening(settings);
    }
  }

  /** Stops the thread alone at each audit, so that the search's own thread watches it stand. */
  private static List<String> totalsSeen(VirtualMachine jvm) throws Exception {
    EventRequestManager requests = jvm.eventRequestManager();
    ClassPrepareRequest loads = requests.createClassPrepareRequest();
    loads.addClassFilter(Bank.class.getName());
    loads.enable();
    List<String> totals = new ArrayList<>();
    while (true) {
      EventSet events = jvm.eventQueue().remove();
      for (Event event : events) {
        if (event instanceof ClassPrepareEvent loaded) {
          BreakpointRequest stop =
              requests.createBreakpointRequest(
                  loaded.referenceType().methodsByName("audit").getFirst().location());
          stop.setSuspendPolicy(EventRequest.SUSPEND_EVENT_THREAD);
          stop.enable();
        } else if (event instanceof BreakpointEvent stopped) {
          StackFrame frame = stopped.thread().frame(0);
          totals.add(frame.getValue(frame.visibleVariableByName("total")).toString());
          Thread.sleep(totals.size() == 1 ? 2_000 : 0);
        } else if (event instanceof VMDisconnectEvent) {
          return totals;
        }
      }
      events.resume();
    }
  }
}
