package dev.edgewise.node.core.home;

import static java.util.Objects.requireNonNull;

import dev.edgewise.api.EdgewiseException;
import dev.edgewise.api.JobInput;
import dev.edgewise.api.JobSpec;
import dev.edgewise.api.internal.format.Indices;
import dev.edgewise.api.internal.format.Tags;
import dev.edgewise.api.internal.format.TaskId;
import dev.edgewise.node.core.port.JobStore;
import dev.edgewise.node.core.port.Loop;
import dev.edgewise.node.core.port.Reply;
import dev.edgewise.node.core.port.WallClock;
import dev.edgewise.node.model.job.JobHistory;
import dev.edgewise.node.model.job.JobRecord;
import dev.edgewise.node.model.job.Stage;
import dev.edgewise.node.model.journal.JournalRecord;
import dev.edgewise.node.model.journal.Notes;
import dev.edgewise.node.model.journal.TaskNotes;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** Makes the jobs of a dead home this home's, under ids that are free here. */
public final class Inheritance {
  private static final long RETRY_MICROS = 100_000;

  private final String name;
  private final Home home;
  private final LeavingJobs leaving;
  private final Submissions submissions;
  private final JobStore store;
  private final Loop loop;

  public Inheritance(String name, Home home, Submissions submissions, JobStore store, Loop loop) {
    this.name = name;
    this.home = home;
    this.leaving = home.leaving();
    this.submissions = submissions;
    this.store = store;
    this.loop = loop;
  }

  /** Returns a job as it stands if another node may have gone on with it, unseen. */
  public static JobRecord fromStaleCopy(JobRecord job, String other, Instant now) {
    JobHistory history = job.history();
    if (!(history.stage() instanceof Stage.Waiting)) {
      // A worker says of a dispatched one whether it still holds the run.
      return job;
    }
    if (job.isBlocked()) {
      return job.spec().retries() > 0 ? job : lost(job, Reconciler.unseenAt(other), now);
    }
    return job.spec().hasTasks() ? job : job.with(history.presumeStarted(other, job.key()));
  }

  /** Ends a job that another home accepted, by a wall clock that may be far from that home's. */
  public static JobRecord lost(JobRecord job, String reason, Instant now) {
    Instant at = job.submittedAt().plus(WallClock.elapsed(job.submittedAt(), now));
    return job.with(job.history().lostUnlessOver(reason, at));
  }

  /**
   * Returns the notes that stop the arrays whose remaining tasks may have run, and may not run
   * twice.
   */
  public static List<JournalRecord.PutNote> stoppedCursors(
      List<JobRecord> jobs, Notes notes, String other) {
    Map<Long, TaskNotes.Cursor> cursors = new HashMap<>();
    notes.under(TaskNotes.CURSORS).forEach(cursor -> cursors.put(cursor.array(), cursor));
    return jobs.stream()
        .filter(job -> job.spec().hasTasks() && !job.isBlocked() && job.spec().retries() == 0)
        .map(
            array ->
                new TaskNotes.Cursor(
                    array.key(),
                    Optional.ofNullable(cursors.get(array.key()))
                        .map(TaskNotes.Cursor::next)
                        .orElseGet(() -> array.indices().atOrAbove(0)),
                    "its other tasks were cancelled, since " + other + " may have started them"))
        .filter(cursor -> cursor.next() < Indices.LIMIT)
        .map(cursor -> TaskNotes.CURSORS.put(cursor.name(), cursor))
        .toList();
  }

  /** Says why no jobs can be taken now, to follow "but". */
  public Optional<String> obstacle() {
    return home.obstacleToInheriting();
  }

  /** Finds ids for a home's unfinished jobs, and keeps submissions from taking those. */
  public void begin(String from, List<JobRecord> unfinished, Reply<Claim> reply) {
    Claim claim = new Claim(from, unfinished);
    Map<String, List<Draft>> byTenant = new TreeMap<>();
    for (JobRecord job : unfinished) {
      List<Draft> drafts = byTenant.computeIfAbsent(job.tenant(), first -> new ArrayList<>());
      drafts.add(Draft.of(job.spec()));
      if (job.array().isEmpty()) {
        drafts.add(Draft.of(job.spec().withId(JobRecord.renamed(job.id(), from))));
      }
    }
    Reply<Boolean> reserved =
        Reply.of(
            chosen -> reply.ok(claim),
            refusal -> {
              claim.release();
              reply.refuse(refusal);
            });
    leaving.completeHandovers(
        unfinished, () -> claim.reserve(byTenant.entrySet().iterator(), reserved));
  }

  /** One takeover's hold on its ids. */
  public final class Claim {
    private final String from;
    private final List<JobRecord> unfinished;
    private final List<Runnable> releases = new ArrayList<>();

    /** By the tenant and id at the former home. */
    private final Map<JobName, String> newIds = new HashMap<>();

    private final Set<JobName> claimed = new HashSet<>();

    /** The keys of the jobs that are here already. */
    private final Set<Long> known = new HashSet<>();

    private Claim(String from, List<JobRecord> unfinished) {
      this.from = from;
      this.unfinished = unfinished;
    }

    private void reserve(Iterator<Map.Entry<String, List<Draft>>> tenants, Reply<Boolean> chosen) {
      if (tenants.hasNext()) {
        Map.Entry<String, List<Draft>> tenant = tenants.next();
        submissions
            .claims()
            .claim(
                tenant.getKey(),
                tenant.getValue(),
                release -> {
                  releases.add(release);
                  tenant
                      .getValue()
                      .forEach(draft -> claimed.add(new JobName(tenant.getKey(), draft.id())));
                  reserve(tenants, chosen);
                });
        return;
      }
      // Tasks come second, since they go by their arrays' ids.
      Map<Boolean, List<JobRecord>> isTask =
          unfinished.stream().collect(Collectors.partitioningBy(job -> job.array().isPresent()));
      InTurns.forEach(
          loop,
          requireNonNull(isTask.get(false)),
          (job, step) -> chooseId(job, job.id(), step),
          chosen.after(
              others ->
                  InTurns.forEach(
                      loop,
                      requireNonNull(isTask.get(true)),
                      (job, step) -> chooseId(job, idOf(job.tenant(), job.id()), step),
                      chosen)));
    }

    private void chooseId(JobRecord job, String id, Reply<Boolean> chosen) {
      Reply<Boolean> free =
          chosen.after(
              (Boolean isFree) -> {
                if (isFree) {
                  newIds.put(JobName.of(job), id);
                  chosen.ok(true);
                } else {
                  chooseId(job, JobRecord.renamed(id, from), chosen);
                }
              });
      submissions.lookUp(
          job.tenant(),
          id,
          free.after(
              (Optional<JobRecord> namesake) -> {
                if (namesake.isPresent()) {
                  free.ok(makesWay(namesake.get(), job));
                } else if (submissions.takenByArray(job.tenant(), id).isPresent()) {
                  free.ok(false);
                } else if (job.spec().hasTasks()) {
                  hasRoomForTasks(job.tenant(), id, free);
                } else {
                  free.ok(true);
                }
              }));
    }

    /**
     * A job that this home had handed to the dead one comes back, and one that it has stays as it
     * is.
     */
    private boolean makesWay(JobRecord namesake, JobRecord job) {
      boolean returns = handedOn(job).returnsTo(namesake);
      boolean isHere = !returns && namesake.isSameJobAs(job);
      if (isHere) {
        known.add(job.key());
      }
      return returns || isHere;
    }

    // An array outlasts its tasks, so a task of this id without its array is from an earlier try.
    private void hasRoomForTasks(String tenant, String array, Reply<Boolean> free) {
      store.findTaskId(
          tenant,
          array,
          free.after(
              (Optional<String> clash) ->
                  clash.ifPresentOrElse(
                      id ->
                          store.find(
                              tenant,
                              id,
                              free.mapping(
                                  (Optional<JobRecord> job) ->
                                      job.flatMap(JobRecord::array)
                                          .filter(array::equals)
                                          .isPresent())),
                      () -> free.ok(true))));
    }

    private String idOf(String tenant, String id) {
      String chosen = newIds.get(new JobName(tenant, id));
      return chosen != null
          ? chosen
          : TaskId.parse(id)
              .flatMap(
                  task ->
                      Optional.ofNullable(newIds.get(new JobName(tenant, task.array())))
                          .map(array -> new TaskId(array, task.index()).toString()))
              .orElse(id);
    }

    private boolean isClaimedHere(JobRecord job) {
      return claimed.contains(JobName.of(job))
          || TaskId.parse(job.id())
              .filter(task -> claimed.contains(new JobName(job.tenant(), task.array())))
              .isPresent();
    }

    /** Takes some of the dead home's finished jobs. */
    public void adopt(List<JobRecord> finished, Reply<Boolean> durable) {
      leaving.completeHandovers(finished, () -> writeFinished(finished, durable));
    }

    private void writeFinished(List<JobRecord> finished, Reply<Boolean> durable) {
      List<JobRecord> jobs =
          finished.stream().map(job -> submissions.clearOfTasks(from, renamed(job))).toList();
      if (jobs.isEmpty()) {
        durable.ok(true);
      } else if (jobs.stream().anyMatch(job -> submissions.isClaimed(job) && !isClaimedHere(job))) {
        loop.after(RETRY_MICROS, () -> adopt(finished, durable));
      } else {
        jobs.forEach(job -> home.reserveKey(job.key()));
        store.tryAppend(new JournalRecord.AdoptJobs(from, jobs), durable);
      }
    }

    /**
     * Takes the unfinished jobs in one write, and lets them go on.
     *
     * @param stale whether the dead home may have gone on past these records
     * @param owned runs when they are durable, before any worker hears of them
     */
    public void merge(
        Notes notes,
        boolean stale,
        List<JournalRecord> along,
        Runnable owned,
        Reply<Boolean> durable) {
      List<JobName> needed =
          unfinished.stream()
              .filter(JobRecord::isBlocked)
              .flatMap(
                  job ->
                      job.spec().prerequisites().stream().map(id -> new JobName(job.tenant(), id)))
              .distinct()
              .toList();
      InTurns.forEach(
          loop,
          needed,
          (name, step) -> findAdopted(name.tenant(), name.id(), step),
          durable.after(
              found -> {
                List<JournalRecord.PutNote> all = new ArrayList<>(notes.all());
                all.addAll(stale ? stoppedCursors(unfinished, notes, from) : List.of());
                write(new Notes(all), along, owned, durable);
              }));
    }

    /** Learns whether the journal gave a finished job another id. */
    private void findAdopted(String tenant, String id, Reply<Boolean> done) {
      String renamed = JobRecord.renamed(id, from);
      store.find(
          tenant,
          renamed,
          done.mapping(
              (Optional<JobRecord> job) -> {
                job.filter(adopted -> adopted.history().homesBefore().contains(from))
                    .ifPresent(adopted -> newIds.putIfAbsent(new JobName(tenant, id), renamed));
                return true;
              }));
    }

    private void write(
        Notes notes, List<JournalRecord> along, Runnable owned, Reply<Boolean> durable) {
      Optional<String> obstacle = home.obstacleToInheriting();
      if (obstacle.isPresent()) {
        durable.refuse(new EdgewiseException(503, obstacle.get()));
        return;
      }
      Map<Long, Long> keys = new HashMap<>();
      List<JobRecord> jobs = new ArrayList<>();
      for (JobRecord job : unfinished) {
        if (!known.contains(job.key())) {
          JobRecord own = handedOn(renamed(job)).withKey(home.reserveKey(0));
          keys.put(job.key(), own.key());
          jobs.add(own);
        }
      }
      home.inherit(from, jobs, new Notes(rekeyed(notes, keys)), along, owned, durable);
    }

    /**
     * One that was promised to a third node stays so, as that node may have it. This does not count
     * as a hand-over, or that node would take the offer for a later one than it has seen.
     */
    private JobRecord handedOn(JobRecord job) {
      return job.history().stage() instanceof Stage.Leaving promised
              && !promised.heir().equals(name)
          ? job
          : job.arrivingFrom(from);
    }

    /** Returns it with the ids that it, and the jobs that it names, have here. */
    private JobRecord renamed(JobRecord job) {
      String tenant = job.tenant();
      JobSpec spec = job.spec();
      JobSpec.Builder own =
          spec.toBuilder()
              .id(
                  job.history().isOver() && job.array().isEmpty()
                      ? job.id()
                      : idOf(tenant, job.id()));
      job.array().ifPresent(array -> own.tag(Tags.ARRAY, idOf(tenant, array)));
      if (job.isBlocked()) {
        own.after(spec.after().stream().map(id -> idOf(tenant, id)).toList())
            .inputs(
                spec.inputs().stream()
                    .map(
                        input ->
                            input.job() == null
                                ? input
                                : new JobInput(
                                    input.name(),
                                    null,
                                    null,
                                    input.executable(),
                                    idOf(tenant, input.job()),
                                    input.output(),
                                    input.mode(),
                                    input.each()))
                    .toList());
      }
      String rerunAs = job.history().rerunAs();
      return new JobRecord(
          job.key(),
          tenant,
          own.build(),
          job.submittedAt(),
          rerunAs == null ? job.history() : job.history().replaceBy(idOf(tenant, rerunAs)));
    }

    /** Lets submissions have the ids. Repeating it changes nothing. */
    public void release() {
      releases.forEach(Runnable::run);
      releases.clear();
    }
  }

  /** Of two notes of one name, the later stays. */
  private static List<JournalRecord.PutNote> rekeyed(Notes notes, Map<Long, Long> keys) {
    Map<String, JournalRecord.PutNote> byName = new LinkedHashMap<>();
    for (TaskNotes.Cursor old : notes.under(TaskNotes.CURSORS)) {
      Optional.ofNullable(keys.get(old.array()))
          .map(key -> new TaskNotes.Cursor(key, old.next(), old.stoppedBecause()))
          .ifPresent(
              cursor -> byName.put(cursor.name(), TaskNotes.CURSORS.put(cursor.name(), cursor)));
    }
    for (TaskNotes.Result old : notes.under(TaskNotes.RESULTS)) {
      Optional.ofNullable(keys.get(old.array()))
          .map(
              key ->
                  new TaskNotes.Result(key, old.index(), old.state(), old.outputs(), old.cause()))
          .ifPresent(
              result -> byName.put(result.name(), TaskNotes.RESULTS.put(result.name(), result)));
    }
    return List.copyOf(byName.values());
  }
}
