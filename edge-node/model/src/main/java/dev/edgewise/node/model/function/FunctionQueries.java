package dev.edgewise.node.model.function;

import com.fasterxml.jackson.annotation.JsonTypeName;
import dev.edgewise.api.internal.FunctionInfo;
import dev.edgewise.node.model.catalogue.Differing;
import dev.edgewise.node.model.peer.Query;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The questions about functions. */
public interface FunctionQueries {
  /** The first protocol that has them. */
  int PROTOCOL = 4;

  /** Gives the digests of the sender's catalogues: one tenant's, or with a null tenant all. */
  @JsonTypeName("CompareFunctions")
  record Compare(@Nullable String tenant, Map<String, String> digests)
      implements Query<Differing> {}

  /** The answer is the merged catalogue, once that is on the receiver's disk. */
  @JsonTypeName("MergeFunctions")
  record Merge(FunctionCatalogue catalogue) implements Query<FunctionCatalogue> {}

  /**
   * Has a node get ready for a version that is not in force yet. It is repeated until the node is.
   *
   * @param coveredSite a site in which the sender itself starts an instance
   */
  @JsonTypeName("PrepareFunction")
  record Prepare(Definition candidate, @Nullable String coveredSite) implements Query<Trial> {}

  /**
   * How far a node is with a version. It has a cost or a fault once an instance has been tried.
   *
   * @param objection why the node could never run it, if so
   */
  record Trial(
      Step step,
      String site,
      @Nullable StartCost cost,
      FunctionInfo.@Nullable Fault fault,
      @Nullable String objection) {}

  /** What a node that prepares is doing. */
  enum Step {
    COPYING,
    STARTING,
    DONE
  }

  /** From a home whose calls would be better served there. */
  @JsonTypeName("WarmFunction")
  record Warm(String tenant, String name) implements Query<Boolean> {}

  /** With a null tenant or name, of all. Only a named function's output is given. */
  @JsonTypeName("GetInstances")
  record GetInstances(@Nullable String tenant, @Nullable String name) implements Query<Reports> {}

  /** What one node has of each function. */
  record Reports(List<Report> items) {}

  /** What one node has of a function. */
  record Report(
      String tenant,
      String name,
      List<FunctionInfo.Instance> instances,
      List<FunctionInfo.Fault> faults) {}

  /** From a draining node to its heir, which answers once it has every function's uploads. */
  @JsonTypeName("InheritFunctions")
  record Inherit(String from) implements Query<Boolean> {
    @Override
    public Duration hold() {
      return Duration.ofSeconds(30);
    }
  }
}
