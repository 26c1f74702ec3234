package dev.edgewise.node.core.duty;

import dev.edgewise.api.EdgewiseException;
import dev.edgewise.api.internal.format.Durations;
import dev.edgewise.node.core.peers.Peer;
import dev.edgewise.node.core.peers.PeerCalls;
import dev.edgewise.node.core.peers.Peers;
import dev.edgewise.node.core.port.Duties;
import dev.edgewise.node.core.port.Journal;
import dev.edgewise.node.core.port.Loop;
import dev.edgewise.node.core.port.Reply;
import dev.edgewise.node.model.journal.Notes;
import dev.edgewise.node.model.journal.Topic;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Has a coordinator or a standby do the coordinator's duties for as long as the roster names it. On
 * the node's loop.
 *
 * <pre>
 * standby     -> coordinator   it inherits from the coordinator, or finds itself named
 * coordinator -> in doubt      its standby may have taken over; the duties wait
 * in doubt    -> coordinator   it has not
 * either      -> standby       it learns of a roster that outranks its own
 * </pre>
 */
public final class CoordinatorRole implements Duties {
  private static final Logger LOG = LoggerFactory.getLogger(CoordinatorRole.class);

  private static final long WATCH_MICROS = 1_000_000;

  /** What the roster says, and how this node comes to sign it. */
  public interface Directory {
    /** Returns the coordinator, by the roster of the highest rank that this node has heard of. */
    String coordinator();

    /** Returns the standbys, in an order that all of them agree on. */
    List<String> standbys();

    /** Takes a roster among the notes into account, which may be newer than this node's. */
    void learn(Notes notes);

    /** Makes this node the coordinator, with a roster that outranks all of its predecessor's. */
    void takeOver(Notes notes, Reply<Boolean> durable);
  }

  /** What a role is built from. */
  public record Parts(
      Loop loop, Journal journal, Peers peers, PeerCalls calls, Directory directory) {}

  private final Parts parts;
  private final String name;
  private final Set<String> topics;
  private final DutyNotes notes;
  private final StandbyNotes fetched;
  private final StartCheck startCheck;
  private final Set<String> copiedTopics;
  private final List<Consumer<Notes>> heirs = new ArrayList<>();
  private final List<Duty> duties = new ArrayList<>();
  private @Nullable DutyPeriod period;
  private boolean inDoubt;
  private boolean inheriting;
  private boolean revoked;

  /**
   * Makes a role whose duties have yet to be added.
   *
   * @param topics those of all the duties
   * @param readOnce further topics to copy, which only {@link #onTakeover} is shown
   */
  public CoordinatorRole(Parts parts, Set<String> topics, Set<String> readOnce, Notes recovered) {
    this.parts = parts;
    this.name = parts.peers().self().name();
    this.topics = Set.copyOf(topics);
    this.copiedTopics =
        Stream.concat(topics.stream(), readOnce.stream()).collect(Collectors.toUnmodifiableSet());
    this.fetched = new StandbyNotes(parts, recovered);
    this.notes = new DutyNotes(this.topics, recovered);
    this.startCheck = new StartCheck(parts, isNamed());
    this.period =
        isNamed() ? new DutyPeriod(parts.loop(), parts.journal(), notes, isInDoubt()) : null;
  }

  /** Begins to answer its standbys, or to be one. Call it once. */
  public void start() {
    parts.calls().serveAtOnce(StandbyNotes.Get.class, query -> essentials());
    startCheck.start(this::review);
    fetched.keepFetching();
    watch();
  }

  /** Has the listener shown the predecessor's notes as they were, after each takeover. */
  public void onTakeover(Consumer<Notes> listener) {
    heirs.add(listener);
  }

  /** Adds a duty, which begins at once if this node is the coordinator. */
  public void add(Duty duty) {
    duties.add(duty);
    if (period != null) {
      duty.begin(period, notes.all());
    }
  }

  /** Begins or ends the duties. Call it whenever the directory may name another coordinator. */
  public void review() {
    if (period == null && isNamed()) {
      LOG.info("{} is now the fleet's coordinator", name);
      DutyPeriod begun = new DutyPeriod(parts.loop(), parts.journal(), notes, isInDoubt());
      period = begun;
      duties.forEach(duty -> duty.begin(begun, notes.all()));
    } else if (period != null && !isNamed()) {
      LOG.warn("{} is no longer the fleet's coordinator", name);
      period.end();
      period = null;
      duties.forEach(Duty::end);
    } else if (period != null) {
      period.inDoubt(isInDoubt());
    }
  }

  /** Ends the duties for good. */
  public void revoked() {
    revoked = true;
    review();
  }

  public boolean mayAct() {
    return period != null && period.mayAct();
  }

  /** Returns the 503 for a request that needs the coordinator while this node may not act as it. */
  public EdgewiseException refusal() {
    return new EdgewiseException(
        503,
        period == null
            ? name + " is not the fleet's coordinator; 'edgewise fleet' says which node is"
            : name + " cannot tell whether its standby has taken over, and waits until it can");
  }

  public String coordinator() {
    return parts.directory().coordinator();
  }

  /** Returns the notes of a period that is over. */
  public Notes leftovers() {
    return period == null && !inheriting ? notes.all() : new Notes(List.of());
  }

  /** Erases one of the {@link #leftovers}, unless this node has taken over since. */
  public void discard(Topic<?> topic, String note) {
    if (period == null && !inheriting) {
      parts.journal().appendLazily(notes.apply(topic.erase(note)));
    }
  }

  @Override
  public Set<String> topics() {
    return copiedTopics;
  }

  @Override
  public boolean canPassTo(String node) {
    return period != null && parts.directory().standbys().contains(node);
  }

  @Override
  public void inDoubt(boolean doubt) {
    inDoubt = doubt;
    if (period != null) {
      period.inDoubt(isInDoubt());
    }
  }

  // The notes are durable before the roster names this node, so no restart finds it without them.
  @Override
  public void inherit(String from, Notes copied, Reply<Boolean> durable) {
    parts.directory().learn(copied);
    if (inheriting) {
      durable.refuse(new EdgewiseException(503, name + " is still taking over as the coordinator"));
      return;
    }
    if (revoked || !coordinator().equals(from)) {
      durable.ok(true);
      return;
    }
    Duration silence =
        Durations.ofMicros(parts.peers().named(from).map(Peer::ageMicros).orElse(0L));
    boolean lacksDuties = copied.all().stream().noneMatch(note -> topics.contains(note.topic()));
    Notes given =
        lacksDuties
            ? new Notes(
                Stream.concat(copied.all().stream(), fetched.latest().all().stream()).toList())
            : copied;
    Notes adopted = new DutyNotes(topics, given).all();
    for (Duty duty : duties) {
      adopted = new DutyNotes(topics, duty.adopt(adopted, notes.all(), silence)).all();
    }
    inheriting = true;
    parts
        .journal()
        .append(
            notes.replaceWith(adopted),
            () ->
                parts
                    .directory()
                    .takeOver(
                        copied,
                        durable.following(
                            () -> {
                              inheriting = false;
                              review();
                              if (period != null) {
                                heirs.forEach(heir -> heir.accept(given));
                              }
                            })));
  }

  /** Steps in if the coordinator's jobs have gone to a node that cannot take its duties. */
  private void watch() {
    parts.loop().after(WATCH_MICROS, this::watch);
    Peers peers = parts.peers();
    String coordinator = coordinator();
    List<String> standbys = parts.directory().standbys();
    if (!inheriting
        && peers.isTakenOver(coordinator)
        && peers.successorOf(coordinator).filter(standbys::contains).isEmpty()
        && standbys.stream()
            .filter(standby -> !peers.isDown(standby))
            .findFirst()
            .filter(name::equals)
            .isPresent()) {
      inherit(coordinator, new Notes(List.of()), Reply.ignored());
    }
  }

  private StandbyNotes.Fetched essentials() {
    if (!mayAct()) {
      throw refusal();
    }
    Notes all = notes.all();
    return StandbyNotes.Fetched.of(duties.stream().flatMap(duty -> duty.essentials(all)));
  }

  // The node that has the copy of its jobs may be no standby, and then cannot replace it.
  private boolean isInDoubt() {
    return (inDoubt || startCheck.isOpen()) && !parts.directory().standbys().isEmpty();
  }

  private boolean isNamed() {
    return !revoked && coordinator().equals(name);
  }
}
