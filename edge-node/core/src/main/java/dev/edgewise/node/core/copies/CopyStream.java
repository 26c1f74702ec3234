package dev.edgewise.node.core.copies;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.edgewise.node.core.peers.Peer;
import dev.edgewise.node.core.peers.PeerCalls;
import dev.edgewise.node.core.peers.Peers;
import dev.edgewise.node.core.port.Loop;
import dev.edgewise.node.core.port.Reply;
import dev.edgewise.node.model.copy.CopyQueries;
import dev.edgewise.node.model.copy.Term;
import dev.edgewise.node.model.job.StoredFile;
import dev.edgewise.node.model.journal.CopyRow;
import dev.edgewise.node.model.peer.Member;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Sends a home's changes to its standby in order. What queues up during one batch shares the next.
 */
final class CopyStream {
  private static final long BATCH_BYTES = 512 << 10;
  private static final long BYTES_PER_FILE = 100;
  private static final long RESEND_MICROS = 200_000;
  private static final long RESEND_MICROS_PER_BYTE = 2;

  /** About 128 kbit/s, or repeats would choke a link that is only slow. */
  private static final long FAR_RESEND_MICROS_PER_BYTE = 64;

  private static final int MAX_RESEND_DOUBLINGS = 6;

  /** A change, or a piece of one that is too large for a batch. */
  private record Piece(
      Change change,
      long bytes,
      boolean resumes,
      boolean isLast,
      @Nullable Term term,
      Runnable copied) {}

  private final Loop loop;
  private final Peers peers;
  private final PeerCalls calls;
  private final Member standby;
  private final long copy;
  private final Deque<Piece> unsent = new ArrayDeque<>();

  /** What the standby has in memory only, as it waits for the rest of a change. */
  private final Deque<Piece> held = new ArrayDeque<>();

  private List<Piece> inFlight = List.of();
  private long backlogBytes;
  private long sequence;
  private long sentAt;
  private int tries;
  private long highestKey;
  private Loop.@Nullable Alarm resend;
  private boolean sendIsDue;
  private @Nullable String failure;

  /** Begins the copy. */
  CopyStream(Loop loop, Peers peers, PeerCalls calls, Member standby, long copy) {
    this.loop = loop;
    this.peers = peers;
    this.calls = calls;
    this.standby = standby;
    this.copy = copy;
    queue(new Piece(Change.NONE, 0, false, true, null, () -> {}));
  }

  /**
   * Calls back once the standby has this change and all before it, which may be inside this call.
   */
  void add(Change change, @Nullable Term term, Runnable copied) {
    if (change.isEmpty()
        && term == null
        && failure == null
        && inFlight.isEmpty()
        && unsent.isEmpty()) {
      copied.run();
      return;
    }
    int rowsDone = 0;
    int filesDone = 0;
    boolean isLast = false;
    while (!isLast) {
      int rows = rowsDone;
      int files = filesDone;
      long bytes = 0;
      for (; files < change.files().size() && bytes < BATCH_BYTES; files++) {
        bytes += BYTES_PER_FILE;
      }
      for (; rows < change.rows().size() && bytes < BATCH_BYTES; rows++) {
        bytes += change.rows().get(rows).bytes();
      }
      isLast = rows == change.rows().size() && files == change.files().size();
      Change part =
          new Change(
              change.rows().subList(rowsDone, rows), change.files().subList(filesDone, files));
      queue(
          new Piece(
              part,
              bytes,
              rowsDone + filesDone > 0,
              isLast,
              isLast ? term : null,
              isLast ? copied : () -> {}));
      rowsDone = rows;
      filesDone = files;
    }
  }

  long backlogBytes() {
    return backlogBytes;
  }

  /** Returns whether what waits would go in one batch. */
  boolean hasCaughtUp() {
    return backlogBytes < BATCH_BYTES;
  }

  /** Returns the highest key that the standby has confirmed. */
  long highestKey() {
    return highestKey;
  }

  /**
   * Returns whether a batch has gone unanswered for so long, and not just because this node was
   * frozen.
   */
  boolean isStalledFor(long micros) {
    return !inFlight.isEmpty() && tries > 1 && loop.nowMicros() - sentAt >= micros;
  }

  /** Says why the standby will take no more of this copy, if so. */
  Optional<String> failure() {
    return Optional.ofNullable(failure);
  }

  /** Sends nothing more, and calls nothing back. */
  void close(String reason) {
    failure = requireNonNullElse(failure, reason);
    unsent.clear();
    Optional.ofNullable(resend).ifPresent(Loop.Alarm::cancel);
  }

  private void queue(Piece piece) {
    if (failure == null) {
      unsent.add(piece);
      backlogBytes += piece.bytes();
      sendSoon();
    }
  }

  // Deferred, so that the changes of one turn of the loop share a batch.
  private void sendSoon() {
    if (!sendIsDue && inFlight.isEmpty() && !unsent.isEmpty()) {
      sendIsDue = true;
      loop.later(this::sendNext);
    }
  }

  private void sendNext() {
    sendIsDue = false;
    List<Piece> batch = new ArrayList<>();
    for (long bytes = 0; bytes < BATCH_BYTES && !unsent.isEmpty(); ) {
      bytes += unsent.element().bytes();
      batch.add(unsent.remove());
    }
    inFlight = batch;
    sentAt = loop.nowMicros();
    tries = 0;
    if (!batch.isEmpty()) {
      transmit();
    }
  }

  private void transmit() {
    List<CopyRow> rows = new ArrayList<>();
    Set<StoredFile> files = new LinkedHashSet<>();
    Term term = null;
    long bytes = 0;
    for (Piece piece : inFlight) {
      rows.addAll(piece.change().rows());
      files.addAll(piece.change().files());
      term = piece.term() == null ? term : piece.term();
      bytes += piece.bytes();
    }
    Optional<Peer> peer = peers.peerOf(standby);
    long patience =
        RESEND_MICROS
            + 2 * peer.map(Peer::roundTripMicros).orElse(0L)
            + (peer.filter(known -> peers.isInOtherSite(known.profile())).isPresent()
                    ? FAR_RESEND_MICROS_PER_BYTE
                    : RESEND_MICROS_PER_BYTE)
                * bytes;
    resend = loop.after(patience << Math.min(tries++ / 2, MAX_RESEND_DOUBLINGS), this::transmit);
    if (peer.isEmpty()) {
      return;
    }
    long sent = sequence;
    calls.ask(
        standby.name(),
        new CopyQueries.Batch(
            peers.member(),
            copy,
            peer.get().profile().incarnation(),
            sent,
            inFlight.get(0).resumes(),
            inFlight.get(inFlight.size() - 1).isLast(),
            rows,
            List.copyOf(files),
            term),
        Reply.of(
            written -> confirmed(sent),
            refusal -> {
              if (sent == sequence && refusal.status() != 503) {
                close(String.valueOf(refusal.getMessage()));
              }
            }));
  }

  private void confirmed(long sent) {
    if (sent != sequence || failure != null) {
      return;
    }
    sequence++;
    requireNonNull(resend).cancel();
    held.addAll(inFlight);
    boolean isWritten = inFlight.get(inFlight.size() - 1).isLast();
    inFlight.forEach(piece -> backlogBytes -= piece.bytes());
    // Until the last callback has run, an empty change must queue behind them.
    while (isWritten && !held.isEmpty() && failure == null) {
      Piece piece = held.remove();
      piece.change().rows().forEach(row -> highestKey = Math.max(highestKey, row.key()));
      piece.copied().run();
    }
    inFlight = List.of();
    sendSoon();
  }
}
