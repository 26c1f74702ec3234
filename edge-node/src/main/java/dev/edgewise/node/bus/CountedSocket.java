package dev.edgewise.node.bus;

import io.vertx.core.buffer.Buffer;
import io.vertx.core.net.NetSocket;
import java.lang.reflect.Proxy;
import java.util.function.LongConsumer;

/** Counts a socket's unsent bytes. Netty cannot, since Vert.x queues them ahead of the channel. */
final class CountedSocket {
  private CountedSocket() {}

  /** The counter gets each write's length, and its negative once that is sent or has failed. */
  static NetSocket of(NetSocket socket, LongConsumer counter) {
    return (NetSocket)
        Proxy.newProxyInstance(
            NetSocket.class.getClassLoader(),
            new Class<?>[] {NetSocket.class},
            (proxy, method, arguments) -> {
              if (method.getName().equals("write") && arguments[0] instanceof Buffer answer) {
                int length = answer.length();
                counter.accept(length);
                return socket.write(answer).andThen(sent -> counter.accept(-length));
              }
              return method.invoke(socket, arguments);
            });
  }
}
