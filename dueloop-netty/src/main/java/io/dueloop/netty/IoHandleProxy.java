package io.dueloop.netty;

import io.netty.channel.IoEvent;
import io.netty.channel.IoHandle;
import io.netty.channel.IoRegistration;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Stands between a transport and one of Netty's channels, so that each event is a callback of the
 * loop, which the watchdog sees. It is a proxy because each transport has its own kind of handle.
 */
record IoHandleProxy(IoHandle handle, NettyPoller poller) implements InvocationHandler {
  private static final ClassValue<Class<?>[]> KINDS =
      new ClassValue<>() {
        @Override
        protected Class<?>[] computeValue(Class<?> type) {
          return Stream.<Class<?>>iterate(type, Objects::nonNull, Class::getSuperclass)
              .flatMap(each -> Stream.of(each.getInterfaces()))
              .filter(IoHandle.class::isAssignableFrom)
              .distinct()
              .toArray(Class<?>[]::new);
        }
      };

  static IoHandle around(IoHandle handle, NettyPoller poller) {
    return (IoHandle)
        Proxy.newProxyInstance(
            handle.getClass().getClassLoader(),
            KINDS.get(handle.getClass()),
            new IoHandleProxy(handle, poller));
  }

  @Override
  public @Nullable Object invoke(Object proxy, Method method, Object[] arguments) throws Throwable {
    switch (method.getName()) {
      case "handle" -> {
        poller.dispatch(() -> handle.handle((IoRegistration) arguments[0], (IoEvent) arguments[1]));
        return null;
      }
      case "equals" -> {
        return proxy == arguments[0];
      }
      case "registered" -> poller.registered(handle);
      case "unregistered" -> poller.unregistered(handle);
      default -> {}
    }
    try {
      return method.invoke(handle, arguments);
    } catch (InvocationTargetException e) {
      throw e.getCause();
    }
  }
}
