package dev.edgewise.node.model.function;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.edgewise.api.internal.FunctionSpec;
import dev.edgewise.api.internal.format.Digests;
import java.nio.ByteBuffer;

/**
 * One version of a function.
 *
 * @param number counts from 1. Sites that are cut off from each other may both use one.
 * @param id tells it from every other version
 * @param deployedBy the node that has its uploads first
 */
public record Definition(
    String tenant, String name, int number, String id, String deployedBy, FunctionSpec spec) {
  /** Returns what stands for the function on the board: it is short, and tells others nothing. */
  public static long keyOf(String tenant, String name) {
    return ByteBuffer.wrap(Digests.start().digest((tenant + "/" + name).getBytes(UTF_8))).getLong();
  }

  public boolean isSameAs(Definition other) {
    return id.equals(other.id);
  }
}
