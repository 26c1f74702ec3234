package dev.edgewise.node.core.function;

import dev.edgewise.api.EdgewiseException;
import dev.edgewise.node.core.peers.NodeView;
import dev.edgewise.node.core.peers.PeerCalls;
import dev.edgewise.node.core.peers.Peers;
import dev.edgewise.node.core.port.Belongings;
import dev.edgewise.node.core.port.CoreMetrics;
import dev.edgewise.node.core.port.Images;
import dev.edgewise.node.core.port.InstanceDriver;
import dev.edgewise.node.core.port.Journal;
import dev.edgewise.node.core.port.Loop;
import dev.edgewise.node.core.port.Reply;
import dev.edgewise.node.core.secret.SecretStaging;
import dev.edgewise.node.core.secret.Secrets;
import dev.edgewise.node.model.function.FunctionQueries;
import dev.edgewise.node.model.journal.Notes;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Joins a node's parts that deal with functions, and hands them on when it drains. On the loop. */
public final class Functions implements Belongings {
  /**
   * What they are built from.
   *
   * @param self this node as a home would see it
   * @param warmBytes the most memory for instances, unless calls need more
   */
  public record Parts(
      Loop loop,
      Journal journal,
      Peers peers,
      PeerCalls calls,
      Secrets secrets,
      SecretStaging files,
      Images images,
      InstanceDriver driver,
      CoreMetrics metrics,
      Supplier<NodeView> self,
      Supplier<Room> room,
      long warmBytes) {}

  private final Peers peers;
  private final PeerCalls calls;
  private final Definitions definitions;
  private final Uploads uploads;
  private final Instances instances;
  private final Deployments deployments;

  public Functions(Parts parts) {
    Loop loop = parts.loop();
    peers = parts.peers();
    calls = parts.calls();
    definitions = new Definitions(loop, parts.journal(), peers, calls);
    uploads = new Uploads(loop, peers, parts.files(), definitions);
    SiteShares shares = new SiteShares(peers, parts.self());
    instances =
        new Instances(
            new Instance.Parts(
                peers.self(),
                loop,
                uploads,
                parts.images(),
                parts.files(),
                parts.driver(),
                parts.metrics()),
            definitions,
            shares,
            parts.warmBytes(),
            parts.room());
    Trials trials = new Trials(loop, peers, calls, instances, uploads, shares);
    deployments =
        new Deployments(
            new Deployments.Parts(
                loop, peers, calls, definitions, trials, parts.secrets(), parts.files()));
    calls.serveAtOnce(FunctionQueries.GetInstances.class, instances::report);
    calls.serveAtOnce(
        FunctionQueries.Warm.class,
        query -> {
          instances.warm(query.tenant(), query.name());
          return true;
        });
    calls.serve(
        FunctionQueries.Inherit.class,
        (query, durable) -> {
          deployments.checkOpen();
          uploads.inherit(query.from(), durable);
        });
  }

  public Definitions definitions() {
    return definitions;
  }

  public Instances instances() {
    return instances;
  }

  public Deployments deployments() {
    return deployments;
  }

  public void recover(Notes notes) {
    definitions.recover(notes);
  }

  /** Call it about once a second. */
  public void tick() {
    definitions.sync().tick();
    if (peers.self().rental() == null) {
      uploads.tick();
    }
    instances.tick();
  }

  public void sessionStarted(String node) {
    definitions.sync().sessionStarted(node);
  }

  /** Takes no further deployment from now on, since the node is going. */
  public void close(String reason) {
    deployments.close(reason);
  }

  /** Returns the digests of the objects that functions need. */
  public Stream<String> objectsInUse() {
    return uploads.inUse();
  }

  @Override
  public int protocol() {
    return FunctionQueries.PROTOCOL;
  }

  @Override
  public void handTo(@Nullable String heir, Reply<Boolean> durable) {
    if (heir != null && !definitions.catalogues().isEmpty()) {
      definitions
          .sync()
          .with(
              heir,
              null,
              durable.after(
                  inLine ->
                      calls.ask(heir, new FunctionQueries.Inherit(peers.self().name()), durable)));
    } else if (definitions.all(null).findAny().isEmpty()) {
      durable.ok(true);
    } else {
      durable.refuse(
          new EdgewiseException(503, "the other nodes need an upgrade to take its functions"));
    }
  }
}
