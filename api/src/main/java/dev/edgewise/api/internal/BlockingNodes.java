package dev.edgewise.api.internal;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.edgewise.api.EdgewiseException;
import dev.edgewise.api.NodeInfo;
import dev.edgewise.api.internal.client.Endpoint;
import dev.edgewise.api.internal.client.Failover;
import dev.edgewise.api.internal.client.Resending;
import dev.edgewise.api.internal.client.Rotation;
import dev.edgewise.api.internal.client.StoredObject;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Chooses the address for each blocking request, by what is safe to send twice. With one address
 * every request simply goes there. For any thread.
 */
final class BlockingNodes {
  /** A file that a submission may need, and the nodes that have it. */
  private record Upload(Path file, Set<BlockingHttp> at) {}

  private final Rotation<BlockingHttp> nodes;
  private final Map<String, Upload> uploads = new ConcurrentHashMap<>();

  BlockingNodes(List<Endpoint> endpoints) {
    nodes =
        new Rotation<>(
            endpoints.stream().map(node -> new BlockingHttp(node, endpoints.size() > 1)).toList());
  }

  boolean hasSeveral() {
    return nodes.hasSeveral();
  }

  /** Sends a request that may arrive twice, to one node after another until one serves it. */
  <T> T repeatable(Function<BlockingHttp, T> request) {
    if (!hasSeveral()) {
      return request.apply(nodes.inUse());
    }
    EdgewiseException failure = null;
    for (BlockingHttp node : nodes.inTurn()) {
      try {
        node.describe();
        return request.apply(node);
      } catch (EdgewiseException e) {
        failure = passOver(node, failure, e);
      }
    }
    throw requireNonNull(failure);
  }

  /** Sends a request that must not arrive at two nodes, if possible to one that is not draining. */
  <T> T once(Function<BlockingHttp, T> request) {
    if (!hasSeveral()) {
      return request.apply(nodes.inUse());
    }
    BlockingHttp chosen = null;
    EdgewiseException failure = null;
    for (BlockingHttp node : nodes.inTurn()) {
      try {
        if (node.probe().state() != NodeInfo.State.DRAINING) {
          copyUploadsTo(node);
          chosen = node;
          break;
        }
        chosen = requireNonNullElse(chosen, node);
      } catch (EdgewiseException e) {
        failure = passOver(node, failure, e);
      }
    }
    if (chosen == null) {
      throw requireNonNull(failure);
    }
    return request.apply(chosen);
  }

  /**
   * Sends a submission, and goes on trying for as long as the node is full.
   *
   * @param again sends it as a resubmission, given the node that it was first sent to
   */
  <T> T submit(
      Function<BlockingHttp, T> first,
      BiFunction<BlockingHttp, String, T> again,
      Consumer<String> whenFull)
      throws InterruptedException {
    if (!hasSeveral()) {
      return NodeApi.onceThereIsRoom(() -> first.apply(nodes.inUse()), whenFull);
    }
    Resending resending = new Resending();
    while (true) {
      EdgewiseException failure = null;
      for (BlockingHttp node : nodes.inTurn()) {
        String sentTo = resending.sentTo();
        String name = null;
        try {
          name = NodeApi.onceThereIsRoom(() -> prepare(node), whenFull);
          return NodeApi.onceThereIsRoom(
              () -> sentTo == null ? first.apply(node) : again.apply(node, sentTo), whenFull);
        } catch (EdgewiseException e) {
          if (name == null ? e.status() != 503 : !resending.triesNextAfter(name, e.status(), e)) {
            throw e;
          }
          nodes.leaveIfUnfit(node, e.status(), e);
          failure = Rotation.moreInformative(failure, e);
        }
      }
      String words = requireNonNull(failure).getMessage();
      if (!resending.goesOn()) {
        throw new EdgewiseException(503, resending.finalMessage(words));
      }
      whenFull.accept(words + "; trying again");
      Thread.sleep(Failover.PAUSE.toMillis());
    }
  }

  /** Has a node store the file, as will any other that a submission goes to. */
  void store(String sha256, Path file) {
    BlockingHttp keeper = repeatable(node -> storeAt(node, sha256, file));
    if (hasSeveral()) {
      uploads
          .computeIfAbsent(sha256, first -> new Upload(file, ConcurrentHashMap.newKeySet()))
          .at()
          .add(keeper);
    }
  }

  /** Returns the node's name. */
  private String prepare(BlockingHttp node) {
    String name = node.describe().name();
    copyUploadsTo(node);
    return name;
  }

  private void copyUploadsTo(BlockingHttp node) {
    uploads.forEach(
        (sha256, upload) -> {
          if (!upload.at().contains(node)) {
            upload.at().add(storeAt(node, sha256, upload.file()));
          }
        });
  }

  private static BlockingHttp storeAt(BlockingHttp node, String sha256, Path file) {
    if (!node.exists("/v1/objects/" + sha256)
        && !node.upload("/v1/objects", file, StoredObject.class).sha256().equals(sha256)) {
      throw new EdgewiseException(400, file + " changed while it was being uploaded");
    }
    return node;
  }

  /** Returns the failure to report, or throws one that every node would repeat. */
  private EdgewiseException passOver(
      BlockingHttp node, @Nullable EdgewiseException earlier, EdgewiseException failure) {
    if (failure.status() != 503) {
      throw failure;
    }
    nodes.leaveIfUnfit(node, failure.status(), failure);
    return Rotation.moreInformative(earlier, failure);
  }
}
