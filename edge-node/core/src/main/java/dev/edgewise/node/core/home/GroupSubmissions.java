package dev.edgewise.node.core.home;

import static java.util.Objects.requireNonNull;

import dev.edgewise.api.EdgewiseException;
import dev.edgewise.api.Job;
import dev.edgewise.node.core.port.JobStore;
import dev.edgewise.node.core.port.Loop;
import dev.edgewise.node.core.port.Reply;
import dev.edgewise.node.model.job.JobRecord;
import dev.edgewise.node.model.journal.JournalRecord;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;

/** Accepts several jobs all together or not at all, and arrays, each of which takes many ids. */
final class GroupSubmissions {
  /* The journal is asked about one id after another. Meanwhile the ids are claimed, so that no other
   * submission can take one that was found to be free. */

  private static final int MAX_AT_ONCE = 10_000;

  private final Submissions submissions;
  private final Home home;
  private final JobStore store;
  private final Loop loop;
  private int underWay;

  GroupSubmissions(Submissions submissions, Home home, JobStore store, Loop loop) {
    this.submissions = submissions;
    this.home = home;
    this.store = store;
    this.loop = loop;
  }

  /** Jobs that were accepted before are repeats. The records are journalled if any job is new. */
  void submit(
      String tenant, List<Draft> drafts, List<JournalRecord> along, Reply<List<Accepted>> reply) {
    claimed(tenant, drafts, reply, (known, answer) -> admit(tenant, drafts, known, along, answer));
  }

  /** Refuses what {@link #submit} would always refuse, and accepts nothing. */
  void check(String tenant, List<Draft> drafts, Reply<Boolean> reply) {
    claimed(tenant, drafts, reply, (known, answer) -> answer.ok(true));
  }

  /**
   * Takes the step with the repeats among the jobs, while the ids of the others are sure to be
   * free.
   */
  private <T> void claimed(
      String tenant,
      List<Draft> drafts,
      Reply<T> reply,
      BiConsumer<Map<String, Accepted>, Reply<T>> step) {
    if (underWay >= MAX_AT_ONCE) {
      reply.refuse(
          new EdgewiseException(
              429, "the node is full: " + MAX_AT_ONCE + " submissions are waiting for its disk"));
      return;
    }
    underWay++;
    submissions
        .claims()
        .claim(
            tenant,
            drafts,
            release -> {
              Reply<T> answer = reply.following(() -> underWay--).following(release);
              lookUp(
                  tenant,
                  drafts,
                  answer.after(
                      (Map<String, Accepted> known) ->
                          submissions
                              .tooMany(
                                  tenant, fresh(drafts, known).stream().map(Draft::spec).toList())
                              .ifPresentOrElse(answer::refuse, () -> step.accept(known, answer))));
            });
  }

  private static List<Draft> fresh(List<Draft> drafts, Map<String, Accepted> known) {
    return drafts.stream().filter(draft -> !known.containsKey(draft.id())).toList();
  }

  private void lookUp(String tenant, List<Draft> drafts, Reply<Map<String, Accepted>> reply) {
    Map<String, Accepted> known = new HashMap<>();
    InTurns.forEach(
        loop,
        drafts,
        (draft, step) ->
            submissions.lookUp(
                tenant,
                draft.id(),
                step.after(
                    (Optional<JobRecord> earlier) ->
                        earlier.ifPresentOrElse(
                            job ->
                                submissions.repeat(
                                    job,
                                    draft.spec(),
                                    step.mapping(same -> known.put(draft.id(), same) == null)),
                            () -> checkFree(tenant, draft, step)))),
        reply.mapping(looked -> known));
  }

  private void checkFree(String tenant, Draft draft, Reply<Boolean> free) {
    Optional<EdgewiseException> taken = submissions.takenByArray(tenant, draft.id());
    if (taken.isPresent()) {
      free.refuse(taken.get());
    } else if (!draft.spec().hasTasks()) {
      free.ok(true);
    } else {
      store.findTaskId(
          tenant,
          draft.id(),
          free.after(
              (Optional<String> clash) ->
                  clash.ifPresentOrElse(
                      id ->
                          free.refuse(
                              new EdgewiseException(
                                  409,
                                  "an array '%s' needs the id of the job '%s' for a task; choose another id"
                                      .formatted(draft.id(), id))),
                      () -> free.ok(true))));
    }
  }

  private void admit(
      String tenant,
      List<Draft> drafts,
      Map<String, Accepted> known,
      List<JournalRecord> along,
      Reply<List<Accepted>> reply) {
    List<Draft> fresh = fresh(drafts, known);
    Reply<List<Job>> merging =
        reply.mapping(
            accepted -> {
              accepted.forEach(job -> known.put(job.id(), new Accepted(job, true)));
              return drafts.stream().map(draft -> requireNonNull(known.get(draft.id()))).toList();
            });
    if (fresh.isEmpty()) {
      merging.ok(List.of());
      return;
    }
    submissions
        .refusal(tenant, fresh.stream().map(Draft::spec).toList())
        .ifPresentOrElse(reply::refuse, () -> home.acceptAll(tenant, fresh, along, merging));
  }
}
