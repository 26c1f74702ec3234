package dev.edgewise.node.core.copies;

import dev.edgewise.api.EdgewiseException;
import dev.edgewise.node.core.peers.PeerCalls;
import dev.edgewise.node.core.peers.Peers;
import dev.edgewise.node.core.port.Loop;
import dev.edgewise.node.core.port.Reply;
import dev.edgewise.node.model.copy.CopyQueries;
import dev.edgewise.node.model.job.StoredFile;
import dev.edgewise.node.model.peer.Query;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;

/**
 * What a home asks of its standby beside the stream of changes. None of it fails for want of one.
 */
final class StandbyRequests {
  private static final long BRIEF_MICROS = 1_500_000;
  private static final long RETRY_MICROS = 300_000;
  private static final long COPY_MICROS = 30_000_000;
  private static final long FILES_MICROS = 900_000_000;
  private static final long LOOK_MICROS = 1_000_000;
  private static final long LONGEST_PAUSE_MICROS = 8_000_000;

  private final Loop loop;
  private final Peers peers;
  private final PeerCalls calls;
  private final Supplier<Optional<OutgoingCopy>> present;

  StandbyRequests(
      Loop loop, Peers peers, PeerCalls calls, Supplier<Optional<OutgoingCopy>> present) {
    this.loop = loop;
    this.peers = peers;
    this.calls = calls;
    this.present = present;
  }

  /** Calls back when the standby has answered, or after a moment. */
  void ask(Query<Boolean> query, Runnable done) {
    repeat(query, BRIEF_MICROS, RETRY_MICROS, done);
  }

  void copyFiles(List<StoredFile> files, Runnable done) {
    repeat(new CopyQueries.Files(peers.self().name(), files), FILES_MICROS, LOOK_MICROS, done);
  }

  private void repeat(Query<Boolean> query, long longestMicros, long pauseMicros, Runnable done) {
    present
        .get()
        .ifPresentOrElse(
            copy ->
                new Request(copy, query, loop.nowMicros() + longestMicros, done).send(pauseMicros),
            done);
  }

  void awaitCopy(Reply<Boolean> copied) {
    EdgewiseException failed = new EdgewiseException(503, "its standby has not confirmed it");
    OutgoingCopy copy = present.get().filter(under -> under.term != null).orElse(null);
    if (copy == null) {
      copied.refuse(failed);
      return;
    }
    AtomicBoolean answered = new AtomicBoolean();
    Loop.Alarm timeUp =
        loop.after(
            COPY_MICROS,
            () -> {
              answered.set(true);
              copied.refuse(failed);
            });
    copy.stream.add(
        Change.NONE,
        null,
        () -> {
          timeUp.cancel();
          if (!answered.get()) {
            copied.ok(true);
          }
        });
  }

  /** Asks until there is an answer, the time is up or the standby is another. */
  private final class Request {
    private final OutgoingCopy copy;
    private final Query<Boolean> query;
    private final long untilMicros;
    private final Runnable done;
    private boolean over;

    Request(OutgoingCopy copy, Query<Boolean> query, long untilMicros, Runnable done) {
      this.copy = copy;
      this.query = query;
      this.untilMicros = untilMicros;
      this.done = done;
    }

    void send(long pauseMicros) {
      if (over
          || loop.nowMicros() >= untilMicros
          || !present.get().equals(Optional.of(copy))
          || !peers.isUp(copy.standby)) {
        finish();
        return;
      }
      loop.after(pauseMicros, () -> send(Math.min(pauseMicros * 3 / 2, LONGEST_PAUSE_MICROS)));
      calls.ask(
          copy.standby.name(),
          query,
          Reply.of(
              answer -> finish(),
              refusal -> {
                if (refusal.status() != 503) {
                  finish();
                }
              }));
    }

    private void finish() {
      if (!over) {
        over = true;
        done.run();
      }
    }
  }
}
