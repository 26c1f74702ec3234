package dev.edgewise.node.core.copies;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.edgewise.api.EdgewiseException;
import dev.edgewise.node.core.peers.PeerCalls;
import dev.edgewise.node.core.peers.Peers;
import dev.edgewise.node.core.port.Loop;
import dev.edgewise.node.core.port.NodeStore;
import dev.edgewise.node.core.port.Reply;
import dev.edgewise.node.model.copy.CopyQueries;
import dev.edgewise.node.model.journal.CopyRow;
import dev.edgewise.node.model.journal.JournalRecord;
import dev.edgewise.node.model.journal.Notes;
import dev.edgewise.node.model.node.NodeProfile;
import dev.edgewise.node.model.peer.Member;
import dev.edgewise.node.model.peer.Takeover;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * The copies that this node holds as a standby: stores their batches, and erases those of no use.
 */
final class HeldCopies {
  private static final int MAX_HOMES = 8;
  private static final long MAX_CHANGE_BYTES = 256 << 20;
  private static final long ASK_MICROS = 10_000_000;
  private static final long INCOMPLETE_MICROS = 3_600_000_000L;

  private final Copies.Parts parts;
  private final Loop loop;
  private final Peers peers;
  private final NodeStore disk;
  private final Map<Long, HeldCopy> byNumber = new TreeMap<>();
  private long lastNumber;

  HeldCopies(Copies.Parts parts) {
    this.parts = parts;
    loop = parts.loop();
    peers = parts.peers();
    disk = parts.journal().disk();
    lastNumber = peers.self().firstSerial();
    PeerCalls calls = parts.calls();
    calls.serve(CopyQueries.Batch.class, this::receive);
    calls.serve(CopyQueries.Dismiss.class, this::dismiss);
    calls.serveAtOnce(CopyQueries.Stopping.class, this::hearStopping);
    calls.serve(
        CopyQueries.Files.class,
        (query, here) -> parts.files().standBy(query.home(), query.files(), here));
    calls.serve(
        CopyQueries.Secrets.class,
        (query, here) -> parts.secrets().copyKeptBy(query.home(), query.tenant(), here));
  }

  void recover(Notes notes) {
    for (HeldCopy.Saved saved : notes.under(HeldCopy.TOPIC)) {
      HeldCopy copy = new HeldCopy(saved, disk, loop.nowMicros());
      byNumber.put(saved.number(), copy);
      disk.copyRows(saved.number(), Long.MIN_VALUE, null, Reply.of(copy::track, unreadable -> {}));
      trackUploads(copy, Long.MIN_VALUE);
    }
  }

  private void trackUploads(HeldCopy copy, long afterKey) {
    disk.copyRows(
        copy.saved.number(),
        afterKey,
        CopyFormat.UPLOADS,
        Reply.of(
            rows -> {
              copy.track(rows);
              if (!rows.isEmpty()) {
                trackUploads(copy, rows.get(rows.size() - 1).key());
              }
            },
            unreadable -> {}));
  }

  /** Returns a list of its own, without those that are being erased. */
  List<HeldCopy> all() {
    return byNumber.values().stream()
        .filter(copy -> copy.state() != HeldCopy.State.DISCARDED)
        .toList();
  }

  List<HeldCopy> of(Member home) {
    return all().stream().filter(copy -> copy.home().equals(home)).toList();
  }

  Optional<HeldCopy> find(Member home, long number) {
    return byNumber.values().stream()
        .filter(copy -> copy.home().equals(home) && copy.saved.copy() == number)
        .findFirst();
  }

  private void receive(CopyQueries.Batch batch, Reply<Boolean> stored) {
    if (batch.incarnation() != peers.self().incarnation()) {
      throw new EdgewiseException(503, "it has restarted");
    }
    HeldCopy copy = find(batch.home(), batch.copy()).orElseGet(() -> begin(batch));
    checkFollows(copy);
    if (batch.sequence() < copy.nextSequence) {
      stored.ok(true);
      return;
    }
    if (batch.resumes() != (copy.partial != null) || copy.partialBytes > MAX_CHANGE_BYTES) {
      throw new EdgewiseException(409, "it cannot put a large change together");
    }
    boolean isRepeat = copy.storing != null;
    copy.storing = stored;
    if (isRepeat) {
      return;
    }
    Reply<Boolean> outcome =
        Reply.of(
            written -> {
              copy.nextSequence = batch.sequence() + 1;
              answer(copy).ok(true);
            },
            refusal -> answer(copy).refuse(refusal));
    if (batch.files().isEmpty()) {
      write(copy, batch, outcome);
    } else {
      parts
          .files()
          .standBy(
              batch.home().name(),
              batch.files(),
              outcome.after(here -> write(copy, batch, outcome)));
    }
  }

  private static Reply<Boolean> answer(HeldCopy copy) {
    Reply<Boolean> latest = requireNonNull(copy.storing);
    copy.storing = null;
    return latest;
  }

  private static void checkFollows(HeldCopy copy) {
    if (copy.state() != HeldCopy.State.FOLLOWING) {
      throw new EdgewiseException(409, "it no longer follows this copy");
    }
  }

  private HeldCopy begin(CopyQueries.Batch batch) {
    List<HeldCopy> earlier = of(batch.home());
    if (batch.sequence() > 0
        || earlier.stream().anyMatch(copy -> copy.saved.copy() > batch.copy() || isClaimed(copy))) {
      throw new EdgewiseException(409, "it has no such copy, or is taking over an earlier one");
    }
    if (earlier.stream().anyMatch(copy -> copy.isWriting)) {
      throw new EdgewiseException(503, "it is busy with an earlier copy");
    }
    if (earlier.isEmpty()
        && all().stream().filter(copy -> copy.state() == HeldCopy.State.FOLLOWING).count()
            >= MAX_HOMES) {
      throw new EdgewiseException(429, "it stands by for " + MAX_HOMES + " homes already");
    }
    String site =
        peers
            .profileOf(batch.home().name())
            .map(NodeProfile::site)
            .orElseThrow(() -> new EdgewiseException(503, "it has yet to meet this home"));
    // One that is complete stays until this one is.
    earlier.forEach(copy -> copy.retire(() -> {}));

    HeldCopy copy =
        new HeldCopy(
            new HeldCopy.Saved(
                ++lastNumber,
                batch.home(),
                site,
                batch.copy(),
                null,
                HeldCopy.State.FOLLOWING,
                false),
            disk,
            loop.nowMicros());
    byNumber.put(lastNumber, copy);
    disk.append(copy.saved.note(), () -> {});
    return copy;
  }

  private void write(HeldCopy copy, CopyQueries.Batch batch, Reply<Boolean> written) {
    if (copy.state() != HeldCopy.State.FOLLOWING) {
      written.refuse(new EdgewiseException(409, "it no longer follows this copy"));
      return;
    }
    List<CopyRow> before = requireNonNullElse(copy.partial, new ArrayList<>());
    if (!batch.isWhole()) {
      before.addAll(batch.rows());
      copy.partial = before;
      copy.partialBytes += batch.rows().stream().mapToLong(CopyRow::bytes).sum();
      written.ok(true);
      return;
    }
    List<CopyRow> rows = Stream.concat(before.stream(), batch.rows().stream()).toList();
    HeldCopy.Saved next = batch.term() == null ? copy.saved : copy.saved.under(batch.term());
    copy.isWriting = true;
    disk.tryAppend(
        JournalRecord.with(
            new JournalRecord.WriteCopy(next.number(), rows),
            batch.term() == null ? List.of() : List.of(next.note())),
        written
            .<Boolean>mapping(
                durable -> {
                  boolean completes = copy.saved.term() == null && next.term() != null;
                  copy.saved = next;
                  copy.partial = null;
                  copy.partialBytes = 0;
                  copy.track(rows);
                  if (completes) {
                    of(copy.home()).stream()
                        .filter(other -> other.state() == HeldCopy.State.OUTDATED)
                        .forEach(HeldCopies::discard);
                    parts.secrets().copyKeptBy(copy.home().name(), null, Reply.ignored());
                  }
                  return true;
                })
            .following(() -> copy.isWriting = false));
  }

  private void dismiss(CopyQueries.Dismiss query, Reply<Boolean> promised) {
    Optional<HeldCopy> held = find(query.home(), query.copy());
    if (!query.standby().equals(peers.member())
        || held.filter(HeldCopies::isClaimed).isPresent()
        || takeoversOf(query.home()).anyMatch(takeover -> takeover.copy() == query.copy())) {
      throw new EdgewiseException(409, "it may have taken over");
    }
    if (held.filter(copy -> copy.isWriting).isPresent()) {
      disk.afterWrites(
          () -> promised.refuse(new EdgewiseException(503, "it was busy with a batch")));
    } else if (held.filter(copy -> copy.state() == HeldCopy.State.FOLLOWING).isPresent()) {
      held.get().retire(() -> promised.ok(true));
    } else {
      disk.afterWrites(() -> promised.ok(true));
    }
  }

  private boolean hearStopping(CopyQueries.Stopping query) {
    long incarnation =
        peers.profileOf(query.home().name()).map(NodeProfile::incarnation).orElse(0L);
    of(query.home()).forEach(copy -> copy.stoppedIncarnation = incarnation);
    return true;
  }

  private static boolean isClaimed(HeldCopy copy) {
    return copy.state() == HeldCopy.State.CLAIMED || copy.state() == HeldCopy.State.TAKING;
  }

  Stream<Takeover> takeoversOf(Member home) {
    return parts.owners().of(home.name()).stream().filter(takeover -> takeover.home().equals(home));
  }

  /** Call it a few times a second. */
  void tick() {
    long now = loop.nowMicros();
    for (HeldCopy copy : List.copyOf(byNumber.values())) {
      Long stopped = copy.stoppedIncarnation;
      boolean isBack =
          stopped != null
              && peers
                  .profileOf(copy.home().name())
                  .filter(home -> home.incarnation() != stopped)
                  .isPresent();
      copy.stoppedIncarnation = isBack ? null : copy.stoppedIncarnation;
      copy.homeSeenAt = isBack || peers.isUp(copy.home()) ? now : copy.homeSeenAt;
      if (copy.isWriting || copy.isBusy || copy.state() == HeldCopy.State.TAKING) {
        continue;
      }
      if (copy.state() == HeldCopy.State.DISCARDED) {
        erase(copy);
      } else if (isOfNoUse(copy)) {
        discard(copy);
      } else if (peers.isUp(copy.home()) && now - copy.askedAt >= ASK_MICROS) {
        copy.askedAt = now;
        askHome(copy);
      }
    }
  }

  private boolean isOfNoUse(HeldCopy copy) {
    Member home = copy.home();
    return peers.hasLeft(home.name())
        || takeoversOf(home).anyMatch(takeover -> takeover.copy() >= copy.saved.copy())
        || (!copy.isComplete()
            && (peers.isReplaced(home) || loop.nowMicros() - copy.homeSeenAt > INCOMPLETE_MICROS));
  }

  private void askHome(HeldCopy copy) {
    HeldCopy.Saved asked = copy.saved;
    parts
        .calls()
        .ask(
            copy.home().name(),
            new CopyQueries.NeedsCopy(copy.home(), asked.copy(), copy.isComplete()),
            Reply.of(
                needed -> {
                  if (!needed && !copy.isWriting && copy.saved.equals(asked)) {
                    discard(copy);
                  }
                },
                silent -> {}));
    if (copy.state() == HeldCopy.State.FOLLOWING) {
      parts.secrets().copyKeptBy(copy.home().name(), null, Reply.ignored());
    }
  }

  static void discard(HeldCopy copy) {
    copy.moveTo(HeldCopy.State.DISCARDED, () -> {});
  }

  /** A page at a time, so that other writes get their turn. */
  private void erase(HeldCopy copy) {
    long number = copy.saved.number();
    copy.isBusy = true;
    disk.copyRows(
        number,
        Long.MIN_VALUE,
        null,
        Reply.of(
            rows -> {
              if (rows.isEmpty()) {
                byNumber.remove(number);
                disk.erase(HeldCopy.TOPIC, Long.toString(number));
              } else {
                disk.append(
                    new JournalRecord.EraseCopy(number, rows.get(rows.size() - 1).key()),
                    () -> erase(copy));
              }
            },
            unreadable -> copy.isBusy = false));
  }
}
