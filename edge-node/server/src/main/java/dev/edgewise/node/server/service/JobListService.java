package dev.edgewise.node.server.service;

import dev.edgewise.api.EdgewiseException;
import dev.edgewise.api.Job;
import dev.edgewise.api.JobState;
import dev.edgewise.api.Page;
import dev.edgewise.api.internal.JobCounts;
import dev.edgewise.api.internal.Rerun;
import dev.edgewise.node.core.peers.Peers;
import dev.edgewise.node.core.port.Refusals;
import dev.edgewise.node.model.job.JobFilter;
import dev.edgewise.node.model.job.Queries;
import dev.edgewise.node.model.peer.Query;
import dev.edgewise.node.support.Calls;
import io.vertx.core.Future;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Merges the lists of all homes into pages, newest job first. */
public final class JobListService {
  /** A place in the merged order: by falling key, then by home. */
  private record Cursor(long key, String home) {
    static final Cursor START = new Cursor(Long.MAX_VALUE - 1, "");
    static final Comparator<Cursor> ORDER =
        Comparator.comparingLong(Cursor::key).reversed().thenComparing(Cursor::home);
    static final Pattern TEXT = Pattern.compile("(\\d{1,18})\\.(.+)");

    static Cursor of(Queries.Keyed keyed) {
      return new Cursor(keyed.key(), keyed.job().home());
    }

    static Cursor parse(String text) {
      Matcher parts = TEXT.matcher(text);
      if (!parts.matches()) {
        throw new EdgewiseException(400, "cursor must be the 'next' of an earlier page");
      }
      return new Cursor(Long.parseLong(parts.group(1)), parts.group(2));
    }

    /** Returns the key below which the given home's remaining jobs lie. */
    long boundFor(String otherHome) {
      return otherHome.compareTo(home) > 0 ? key + 1 : key;
    }
  }

  /** Which jobs to list. A null matches any, and a null cursor starts at the newest. */
  public record Selection(
      @Nullable String tenant,
      @Nullable String home,
      @Nullable JobState state,
      int limit,
      @Nullable String cursor,
      JobFilter.Criteria criteria) {
    JobFilter below(long key) {
      return new JobFilter(tenant, state, key, limit, criteria);
    }
  }

  private final Peers peers;
  private final Calls calls;
  private final BiFunction<String, JobFilter, Queries.Listing> lastSeen;

  /** The function gives what is remembered of a home that is out of reach. */
  public JobListService(
      Peers peers, Calls calls, BiFunction<String, JobFilter, Queries.Listing> lastSeen) {
    this.peers = peers;
    this.calls = calls;
    this.lastSeen = lastSeen;
  }

  public Future<Page<Job>> page(Selection selection) {
    Cursor from = selection.cursor() == null ? Cursor.START : Cursor.parse(selection.cursor());
    Function<String, JobFilter> filter = home -> selection.below(from.boundFor(home));
    return calls
        .askEach(homesOf(selection), home -> new Queries.ListJobs(filter.apply(home)))
        .map(
            answers -> {
              List<String> unreachable = answers.failedNodes();
              List<Queries.Listing> listings =
                  Stream.concat(
                          answers.results(),
                          unreachable.stream()
                              .map(home -> lastSeen.apply(home, filter.apply(home))))
                      .toList();
              Page<Job> page = merge(listings, selection.limit(), unreachable);
              // A home of an older release ignores the criteria, so they are applied here too.
              return new Page<>(
                  page.items().stream().filter(selection.below(Long.MAX_VALUE)::matches).toList(),
                  page.next(),
                  unreachable);
            });
  }

  /** Holds the answer for up to that long, while any of the selected jobs is unfinished. */
  public Future<JobCounts> count(Selection selection, Duration hold) {
    return sum(selection, new Queries.CountJobs(selection.below(Long.MAX_VALUE), hold));
  }

  public Future<JobCounts> cancel(Selection selection) {
    return sum(selection, new Queries.CancelJobs(selection.below(Long.MAX_VALUE)));
  }

  /** With ids, runs the jobs of those ids again, and else the selected ones. */
  public Future<Rerun> rerun(Selection selection, List<String> ids) {
    return calls
        .askEach(
            homesOf(selection), home -> new Queries.RerunJobs(selection.below(Long.MAX_VALUE), ids))
        .map(
            answers -> {
              List<Rerun.Item> items =
                  answers.results().flatMap(made -> made.items().stream()).toList();
              Map<String, String> failures = new TreeMap<>();
              answers
                  .failuresByNode()
                  .forEach((home, cause) -> failures.put(home, Refusals.of(cause).getMessage()));
              return new Rerun(items, failures);
            });
  }

  private Future<JobCounts> sum(Selection selection, Query<Queries.Counts> query) {
    return calls
        .askEach(homesOf(selection), home -> query)
        .map(
            answers -> {
              for (Throwable cause : answers.failuresByNode().values()) {
                if (Refusals.hasStatus(cause, 429)) {
                  throw Refusals.of(cause);
                }
              }
              Map<String, Long> counts = new TreeMap<>();
              answers
                  .results()
                  .forEach(
                      atHome ->
                          atHome
                              .byState()
                              .forEach((state, count) -> counts.merge(state, count, Long::sum)));
              return new JobCounts(counts, answers.failedNodes(), selection.criteria().since());
            });
  }

  private Set<String> homesOf(Selection selection) {
    return selection.home() == null ? peers.homes() : Set.of(selection.home());
  }

  private static Page<Job> merge(
      List<Queries.Listing> listings, int limit, List<String> unreachable) {
    NavigableMap<Cursor, Job> merged = new TreeMap<>(Cursor.ORDER);
    NavigableSet<Cursor> cutShort = new TreeSet<>(Cursor.ORDER);
    for (Queries.Listing listing : listings) {
      List<Queries.Keyed> jobs = listing.jobs();
      jobs.forEach(keyed -> merged.put(Cursor.of(keyed), keyed.job()));
      if (listing.more()) {
        cutShort.add(Cursor.of(jobs.get(jobs.size() - 1)));
      }
    }
    // Past the point where any home stopped, that home's next jobs would be skipped.
    List<Map.Entry<Cursor, Job>> page =
        (cutShort.isEmpty() ? merged : merged.headMap(cutShort.first(), true))
            .entrySet().stream().limit(limit).toList();
    String next = null;
    if (!cutShort.isEmpty() || page.size() < merged.size()) {
      Cursor last = page.get(page.size() - 1).getKey();
      next = last.key() + "." + last.home();
    }
    return new Page<>(page.stream().map(Map.Entry::getValue).toList(), next, unreachable);
  }
}
