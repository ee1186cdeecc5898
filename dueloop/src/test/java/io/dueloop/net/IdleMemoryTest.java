package io.dueloop.net;

import static org.assertj.core.api.Assertions.assertThat;

import io.dueloop.internal.socket.SharedBuffers;
import io.dueloop.internal.stream.BufferedInput;
import io.dueloop.internal.stream.StreamInput;
import io.dueloop.internal.util.ByteQueue;
import io.dueloop.task.Async;
import io.dueloop.task.Task;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class IdleMemoryTest extends NetFixture {
  @ParameterizedTest
  @EnumSource
  void aConnectionKeepsNoBufferOnceAllIsSentAndRead(Security security) throws Exception {
    run(
        () -> {
          Pair pair = pair(small(security.client()), small(security.server()));
          Task<?> writer = Async.spawn(() -> pair.client().write(noise(1 << 20)));
          pair.server().readExactly(1);
          assertThat(bufferBytes(pair.server())).isPositive();
          pair.server().readExactly((1 << 20) - 1);
          writer.await();
          pair.server().write("done\n");
          pair.client().readLine();
          assertThat(bufferBytes(pair.client())).isZero();
          assertThat(bufferBytes(pair.server())).isZero();
        });
  }

  private static long bufferBytes(Connection connection) throws IllegalAccessException {
    return bufferBytes(connection, Collections.newSetFromMap(new IdentityHashMap<>()));
  }

  /** Follows the fields of the network's objects, except the buffers that the loop shares. */
  private static long bufferBytes(@Nullable Object object, Set<Object> seen)
      throws IllegalAccessException {
    if (object == null || object instanceof SharedBuffers || !seen.add(object)) {
      return 0;
    }
    if (object instanceof byte[] array) {
      return array.length;
    }
    if (object instanceof ByteBuffer buffer) {
      return buffer.capacity();
    }
    long total = 0;
    if (Set.of(
            Net.class.getPackageName(),
            SharedBuffers.class.getPackageName(),
            ByteQueue.class.getPackageName(),
            StreamInput.class.getPackageName())
        .contains(object.getClass().getPackageName())) {
      List<Field> fields = new ArrayList<>(List.of(object.getClass().getDeclaredFields()));
      if (object instanceof BufferedInput) {
        fields.addAll(List.of(BufferedInput.class.getDeclaredFields()));
      }
      for (Field field : fields) {
        if (!Modifier.isStatic(field.getModifiers())) {
          field.setAccessible(true);
          total += bufferBytes(field.get(object), seen);
        }
      }
    }
    return total;
  }
}
