package dev.edgewise.node.core.port;

import dev.edgewise.api.EdgewiseException;
import java.util.Collection;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Gives every failure a status and words that a client can be shown. */
public final class Refusals {
  private static final Logger LOG = LoggerFactory.getLogger(Refusals.class);
  private static final int NODES_NAMED = 5;

  private Refusals() {}

  public static EdgewiseException of(Throwable failure) {
    if (failure instanceof EdgewiseException refusal) {
      return refusal;
    }
    LOG.error("A request failed unexpectedly", failure);
    return new EdgewiseException(500, "the node failed unexpectedly; its log says more");
  }

  public static boolean hasStatus(Throwable failure, int status) {
    return failure instanceof EdgewiseException refusal && refusal.status() == status;
  }

  /** Reads part of a request, turning a complaint about it into a 400. */
  public static <T> T ifMalformed(Supplier<T> reading) {
    try {
      return reading.get();
    } catch (IllegalArgumentException e) {
      throw new EdgewiseException(400, String.valueOf(e.getMessage()));
    }
  }

  /** Names the first few of some nodes, and counts the rest. */
  public static String someOf(Collection<String> nodes) {
    return nodes.stream().limit(NODES_NAMED).collect(Collectors.joining(", "))
        + (nodes.size() > NODES_NAMED ? " and " + (nodes.size() - NODES_NAMED) + " more" : "");
  }

  public static EdgewiseException notInFleet() {
    return new EdgewiseException(
        409, "this node is in no fleet; 'edgewise coordinator' creates one");
  }
}
