package dev.edgewise.node.content;

import dev.edgewise.node.calls.Calls;
import dev.edgewise.node.core.Core;
import dev.edgewise.node.peers.Peer;
import dev.edgewise.node.protocol.Loop;
import dev.edgewise.node.protocol.NodeProfile;
import io.vertx.core.Context;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** This node and those that it knows. The core comes later, as it is made with the cargo. */
public record Surroundings(
    NodeProfile self, Loop loop, Context context, Calls calls, Supplier<Core> core) {
  Stream<NodeProfile> peersUp() {
    return core.get().peers().all().stream().filter(Peer::isUp).map(Peer::profile);
  }

  Stream<NodeProfile> nodesUp() {
    return Stream.concat(Stream.of(self), peersUp());
  }

  Optional<NodeProfile> named(String node) {
    return isSelf(node) ? Optional.of(self) : core.get().peers().named(node).map(Peer::profile);
  }

  boolean isSelf(@Nullable String node) {
    return self.name().equals(node);
  }

  boolean isAbroad(NodeProfile node) {
    return !node.site().equals(self.site());
  }
}
