package io.dueloop.internal.socket;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class SpareArraysTest {
  private final SpareArrays spares = new SpareArrays();

  @Test
  void anArrayIsLongEnoughAndLessThanTwiceThat() {
    for (int length = 64; length < 200_000; length += 1 + length / 50) {
      byte[] array = spares.take(length);
      assertThat(array.length).isBetween(length, 2 * length - 1);
      spares.giveBack(array);
    }
  }

  @Test
  void oneArrayOfASizeIsKeptAndLentOnce() {
    byte[] first = spares.take(1000);
    byte[] second = spares.take(1000);
    spares.giveBack(first);
    spares.giveBack(second);
    assertThat(spares.take(900)).isSameAs(second);
    assertThat(spares.take(900)).isNotSameAs(second).isNotSameAs(first);
  }

  @Test
  void aLargeArrayIsNotKept() {
    byte[] large = spares.take(1 << 17);
    spares.giveBack(large);
    assertThat(spares.take(1 << 17)).isNotSameAs(large);
  }
}
