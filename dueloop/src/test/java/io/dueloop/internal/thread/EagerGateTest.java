package io.dueloop.internal.thread;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class EagerGateTest {
  /** The numbers of the waits that began with a spin. */
  private final List<Integer> spun = new ArrayList<>();

  private int waits;
  private boolean spinPays;

  /** It is open throughout, so that no wait parks, but looks shut to a thread that might spin. */
  private final EagerGate gate =
      new EagerGate() {
        @Override
        boolean isOpen() {
          return false;
        }

        @Override
        boolean spin() {
          spun.add(waits);
          return spinPays;
        }
      };

  private void waitUpTo(int last) {
    while (waits < last) {
      waits++;
      gate.open();
      gate.passEagerly();
    }
  }

  @Test
  void spinsInVainGrowRareButNeverStop() {
    waitUpTo(260);
    assertThat(spun).containsExactly(1, 3, 7, 15, 31, 63, 127, 192, 257);
  }

  @Test
  void oneSpinThatPaysBringsThemAllBack() {
    waitUpTo(10);
    spinPays = true;
    waitUpTo(17);
    spinPays = false;
    waitUpTo(20);
    assertThat(spun).containsExactly(1, 3, 7, 15, 16, 17, 18, 20);
  }
}
