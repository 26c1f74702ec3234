package dev.edgewise.api.internal;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import dev.edgewise.api.ByteSize;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A deployed function. In JSON the fields of {@code spec} stand beside the others.
 *
 * @param startTime how long an instance took to start when it was deployed, if one was tried
 * @param faults what last went wrong on each node where the function has not worked since
 */
public record FunctionInfo(
    String tenant,
    String name,
    int version,
    Instant deployedAt,
    @JsonUnwrapped FunctionSpec spec,
    @Nullable Duration startTime,
    List<Instance> instances,
    List<Fault> faults) {

  /**
   * One instance.
   *
   * @param state {@code starting}, {@code idle}, {@code busy} or {@code stopping}
   * @param memory what it declares, or else held when it had started
   * @param output the latest that it wrote, if that was asked for
   */
  public record Instance(
      String node,
      int version,
      String state,
      long calls,
      ByteSize memory,
      @Nullable String output) {}

  /** Why an instance ended, with the last that it wrote if that was asked for. */
  public record Fault(String node, int version, String reason, @Nullable String output) {}

  /**
   * The answer to a deployment.
   *
   * @param startedOn the nodes on which an instance of it has started
   * @param faults the nodes on which none would
   * @param unreachable the nodes that have yet to hear of it
   */
  public record Deployed(
      String tenant,
      String name,
      int version,
      List<String> startedOn,
      List<Fault> faults,
      List<String> unreachable) {}

  /** The answer to a removal, with the nodes that have yet to hear of it. */
  public record Removed(String tenant, String name, List<String> unreachable) {}

  /** Functions by tenant and name, with the nodes that may know more. */
  public record Listing(List<FunctionInfo> items, List<String> unreachable) {}
}
