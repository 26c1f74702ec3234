package dev.edgewise.node.server.service;

import dev.edgewise.api.EdgewiseException;
import dev.edgewise.node.core.peers.Peers;
import dev.edgewise.node.core.port.Belongings;
import dev.edgewise.node.core.port.Reply;
import dev.edgewise.node.drivers.JobLogs;
import dev.edgewise.node.model.job.LogQueries;
import dev.edgewise.node.model.run.LogChunk;
import dev.edgewise.node.support.Calls;
import dev.edgewise.node.support.Futures;
import io.vertx.core.Context;
import io.vertx.core.Future;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Gives a draining node's logs to its heir, and takes those of other nodes. On the loop. */
public final class LogHandover implements Belongings {
  private static final int BATCH_BYTES = 512 << 10;
  private static final int BATCH_PIECES = 500;

  /** How far the logs have been sent: the index of the next, and the offset in it. */
  private record Position(int log, long offset) {}

  private record Portion(List<LogQueries.Piece> pieces, Position next) {}

  private final Peers peers;
  private final Calls calls;
  private final JobLogs logs;
  private final Context context;
  private boolean leaving;
  private @Nullable String receiver;
  private List<String> names = List.of();
  private Position sent = new Position(0, 0);

  public LogHandover(Peers peers, Calls calls, JobLogs logs, Context context) {
    this.peers = peers;
    this.calls = calls;
    this.logs = logs;
    this.context = context;
    calls.serve(
        LogQueries.GetRoom.class, query -> context.executeBlocking(logs::roomForOthers, false));
    calls.serve(LogQueries.Inherit.class, this::inherit);
    calls.serveAtOnce(
        LogQueries.Find.class,
        query ->
            new LogQueries.Whereabouts(
                logs.has(query.run().id()), peers.hasLeft(query.run().node())));
  }

  @Override
  public int protocol() {
    return LogQueries.PROTOCOL;
  }

  @Override
  public boolean growWithAttempts() {
    return true;
  }

  @Override
  public void handTo(@Nullable String heir, Reply<Boolean> durable) {
    leaving = true;
    if (peers.self().rental() != null) {
      durable.ok(true); // A cloud machine's logs are at their jobs' homes already.
    } else if (heir == null
        && peers.all().stream().allMatch(peer -> peer.unavailable().isPresent())) {
      durable.refuse(new EdgewiseException(503, "no other node is up to take its logs"));
    } else if (heir == null) {
      durable.ok(true); // Nodes of older releases take none.
    } else if (heir.equals(receiver)) {
      send(heir, durable);
    } else {
      Futures.forward(
          calls
              .ask(heir, new LogQueries.GetRoom())
              .compose(room -> context.executeBlocking(() -> logs.newestWithin(room), false)),
          durable.after(
              chosen -> {
                receiver = heir;
                names = chosen;
                sent = new Position(0, 0);
                send(heir, durable);
              }));
    }
  }

  private void send(String heir, Reply<Boolean> durable) {
    List<String> all = names;
    Position from = sent;
    if (from.log() == all.size()) {
      durable.ok(true);
      return;
    }
    Futures.forward(
        context
            .executeBlocking(() -> read(all, from), false)
            .compose(
                portion ->
                    calls.ask(heir, new LogQueries.Inherit(portion.pieces())).map(portion.next())),
        durable.after(
            next -> {
              sent = next;
              send(heir, durable);
            }));
  }

  private Portion read(List<String> all, Position from) {
    List<LogQueries.Piece> pieces = new ArrayList<>();
    Position at = from;
    int bytes = 0;
    while (at.log() < all.size() && bytes < BATCH_BYTES && pieces.size() < BATCH_PIECES) {
      LogChunk chunk = logs.read(all.get(at.log()), at.offset());
      int length = chunk.bytes().length;
      if (length > 0) {
        pieces.add(new LogQueries.Piece(all.get(at.log()), at.offset(), chunk.bytes()));
      }
      bytes += length;
      at =
          chunk.complete() || length == 0
              ? new Position(at.log() + 1, 0)
              : new Position(at.log(), at.offset() + length);
    }
    return new Portion(pieces, at);
  }

  private Future<Boolean> inherit(LogQueries.Inherit offer) {
    String name = peers.self().name();
    if (leaving) {
      throw new EdgewiseException(
          503, name + " is draining too; another node must be up to take the logs");
    }
    return context.executeBlocking(
        () -> {
          try {
            for (LogQueries.Piece piece : offer.pieces()) {
              logs.inherit(piece);
            }
            return true;
          } catch (IOException e) {
            throw new EdgewiseException(503, name + " cannot store the logs: " + e.getMessage());
          }
        },
        false);
  }
}
