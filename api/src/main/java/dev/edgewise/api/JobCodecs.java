package dev.edgewise.api;

import dev.edgewise.api.internal.format.Json;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.eventbus.EventBus;
import io.vertx.core.eventbus.MessageCodec;

/** Lets a {@link JobSpec} or a {@link Job} be the body of a message on an event bus. */
public final class JobCodecs {
  private JobCodecs() {}

  /**
   * Registers the default codecs of both types, unless the bus has them. In a cluster, call it on
   * each Vert.x that sends or receives one.
   */
  public static void register(EventBus bus) {
    register(bus, new Codec<>("edgewise.JobSpec", JobSpec.class));
    register(bus, new Codec<>("edgewise.Job", Job.class));
  }

  private static <T> void register(EventBus bus, Codec<T> codec) {
    try {
      bus.registerDefaultCodec(codec.type(), codec);
    } catch (IllegalStateException alreadyRegistered) {
      // A bus cannot be asked which codecs it has.
    }
  }

  /** On the wire: four bytes of length, and then that much JSON. */
  private record Codec<T>(String name, Class<T> type) implements MessageCodec<T, T> {
    @Override
    public void encodeToWire(Buffer wire, T value) {
      byte[] json = Json.bytes(value);
      wire.appendInt(json.length).appendBytes(json);
    }

    @Override
    public T decodeFromWire(int position, Buffer wire) {
      int start = position + Integer.BYTES;
      return Json.read(wire.getBytes(start, start + wire.getInt(position)), type);
    }

    @Override
    public T transform(T value) {
      return value;
    }

    @Override
    public byte systemCodecID() {
      return -1;
    }
  }
}
