package io.dueloop.agent.internal.hook;

import static java.util.Objects.requireNonNull;

import java.net.InetAddress;
import java.net.InterfaceAddress;
import java.net.NetworkInterface;
import java.net.UnknownHostException;
import java.util.Collections;
import java.util.Enumeration;
import java.util.function.Predicate;
import java.util.stream.Stream;
import jdk.internal.misc.Unsafe;
import org.jspecify.annotations.Nullable;

/** A host's network interfaces: "eth0" with its address, and "lo" with 127.0.0.1. */
public final class InterfaceHooks {
  private static final Unsafe UNSAFE = Unsafe.getUnsafe();
  private static final String LOOPBACK = "lo";

  private InterfaceHooks() {}

  public static Stream<NetworkInterface> all() {
    Guest guest = Guest.require();
    try {
      return Stream.of(
          make("eth0", 2, guest.localHost(), 16), make(LOOPBACK, 1, guest.resolve("localhost"), 8));
    } catch (InstantiationException | UnknownHostException impossible) {
      throw new AssertionError(impossible);
    }
  }

  private static NetworkInterface make(String name, int index, InetAddress address, int prefix)
      throws InstantiationException {
    InterfaceAddress binding = (InterfaceAddress) UNSAFE.allocateInstance(InterfaceAddress.class);
    UNSAFE.putReference(binding, offset(binding, "address"), address);
    UNSAFE.putShort(binding, offset(binding, "maskLength"), (short) prefix);
    NetworkInterface made = (NetworkInterface) UNSAFE.allocateInstance(NetworkInterface.class);
    UNSAFE.putReference(made, offset(made, "name"), name);
    UNSAFE.putReference(made, offset(made, "displayName"), name);
    UNSAFE.putInt(made, offset(made, "index"), index);
    UNSAFE.putReference(made, offset(made, "addrs"), new InetAddress[] {address});
    UNSAFE.putReference(made, offset(made, "bindings"), new InterfaceAddress[] {binding});
    UNSAFE.putReference(made, offset(made, "childs"), new NetworkInterface[0]);
    return made;
  }

  private static long offset(Object owner, String field) {
    return UNSAFE.objectFieldOffset(owner.getClass(), field);
  }

  public static Enumeration<NetworkInterface> enumeration() {
    return Collections.enumeration(all().toList());
  }

  private static @Nullable NetworkInterface find(Predicate<NetworkInterface> wanted) {
    return all().filter(wanted).findFirst().orElse(null);
  }

  public static @Nullable NetworkInterface byName(String name) {
    return find(each -> name.equals(each.getName()));
  }

  public static @Nullable NetworkInterface byIndex(int index) {
    return find(each -> each.getIndex() == index);
  }

  public static @Nullable NetworkInterface byAddress(InetAddress address) {
    requireNonNull(address);
    return find(each -> each.inetAddresses().anyMatch(address::equals));
  }

  public static boolean isUp() {
    return true;
  }

  public static boolean isLoopback(NetworkInterface asked) {
    return asked.getName().equals(LOOPBACK);
  }

  /** A locally administered address, which ends with the host's own. */
  public static byte @Nullable [] hardwareAddress(NetworkInterface asked) {
    byte[] own = Guest.require().localHost().getAddress();
    return isLoopback(asked) ? null : new byte[] {2, 0, own[0], own[1], own[2], own[3]};
  }

  public static int mtu(NetworkInterface asked) {
    return isLoopback(asked) ? 65_536 : 1_500;
  }
}
