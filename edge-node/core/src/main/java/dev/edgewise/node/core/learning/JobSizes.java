package dev.edgewise.node.core.learning;

import static java.util.Objects.requireNonNullElse;

import dev.edgewise.algorithms.ondisc.internal.JobLoad;
import dev.edgewise.algorithms.ondisc.internal.Needs;
import dev.edgewise.algorithms.ondisc.internal.Observation;
import dev.edgewise.algorithms.ondisc.internal.Request;
import dev.edgewise.algorithms.ondisc.internal.SizeClass;
import dev.edgewise.algorithms.ondisc.internal.SizeModel;
import dev.edgewise.api.JobSpec;
import dev.edgewise.node.core.port.Journal;
import dev.edgewise.node.core.port.Loop;
import dev.edgewise.node.core.port.TenantLimits;
import dev.edgewise.node.model.journal.Notes;
import dev.edgewise.node.model.journal.Topic;
import dev.edgewise.node.model.node.NodeLoad;
import dev.edgewise.node.model.run.Sizes;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.function.Consumer;

/**
 * The node's size model, which learns from its own jobs and from those that its peers report. The
 * journal keeps the latest observations, from which a restart learns again.
 */
public final class JobSizes {
  private static final Topic<Page> TOPIC = new Topic<>("job-sizes", Page.class);
  private static final double TYPICAL_MICROS = 1_000_000;
  private static final int PAGES = 32;
  private static final int PER_PAGE = 128;
  private static final long SAVE_AFTER_MICROS = 5_000_000;
  private static final int REPORTED = 16;
  private static final long REPORTED_FOR_MICROS = 2 * NodeLoad.IDLE_REPORT_MICROS;

  private record Page(long number, List<Observation> observations) {}

  private final Loop loop;
  private final Journal journal;
  private final TenantLimits tenants;
  private final SizeModel model = new SizeModel(TYPICAL_MICROS);
  private final Deque<Observation> latest = new ArrayDeque<>();
  private final List<Observation> page = new ArrayList<>();
  private Consumer<SizeClass> listener = learned -> {};
  private long pageNumber;
  private boolean unsaved;
  private boolean saveUnderWay;
  private long count;
  private long observedAt;

  public JobSizes(Loop loop, Journal journal, TenantLimits tenants) {
    this.loop = loop;
    this.journal = journal;
    this.tenants = tenants;
  }

  public static Needs needsOf(JobSpec job) {
    return new Needs(
        job.slotsEach(),
        requireNonNullElse(job.gpus(), 0),
        Sizes.declaredMemory(job),
        job.mayBePaused());
  }

  /** Describes a job to the queue of a node of this speed. */
  public static Request requestOf(String tenant, JobSpec job, RunTimeBasis basis, double speed) {
    boolean estimated = job.estimate() != null;
    return new Request(
        tenant,
        job.weight(),
        needsOf(job),
        SizeClass.of(
            estimated ? SizeClass.Scale.ESTIMATE : SizeClass.Scale.SLOWNESS,
            tenant,
            basis.keys().toArray(String[]::new)),
        (estimated ? basis.guessMicros() : basis.size()) / speed);
  }

  public SizeModel model() {
    return model;
  }

  public double share(String tenant) {
    return tenants.share(tenant);
  }

  public JobLoad load(Request job) {
    return model.load(job, share(job.tenant()));
  }

  /** Replaces the one listener, which hears of each class that has been learned about. */
  public void onLearned(Consumer<SizeClass> next) {
    listener = next;
  }

  public void recover(Notes notes) {
    for (Page saved :
        notes.under(TOPIC).stream().sorted(Comparator.comparingLong(Page::number)).toList()) {
      saved.observations().forEach(model::observe);
      pageNumber = saved.number();
      page.clear();
      page.addAll(saved.observations());
    }
    turnPageIfFull();
  }

  /** Learns from a job on this node. */
  public void observe(Observation own) {
    count++;
    observedAt = loop.nowMicros();
    latest.add(own);
    if (latest.size() > REPORTED) {
      latest.remove();
    }
    learn(own);
  }

  /** Learns from a job anywhere. */
  public void learn(Observation observation) {
    model.observe(observation);
    listener.accept(observation.sizeClass());
    // Of a flood, one page for each save is sample enough.
    if (page.size() < PER_PAGE) {
      page.add(observation);
      unsaved = true;
      saveSoon();
    }
  }

  public NodeLoad.SizeReports reports() {
    if (loop.nowMicros() - observedAt > REPORTED_FOR_MICROS) {
      latest.clear();
    }
    return new NodeLoad.SizeReports(count, List.copyOf(latest));
  }

  /** Writes what has changed. It happens by itself a few seconds after an observation. */
  public void save() {
    if (unsaved) {
      unsaved = false;
      journal.put(
          TOPIC, Long.toString(pageNumber % PAGES), new Page(pageNumber, List.copyOf(page)));
      turnPageIfFull();
    }
  }

  private void turnPageIfFull() {
    if (page.size() >= PER_PAGE) {
      pageNumber++;
      page.clear();
    }
  }

  // One save at a time, or they would pile up behind a disk that is full.
  private void saveSoon() {
    if (!saveUnderWay && unsaved) {
      saveUnderWay = true;
      loop.after(
          SAVE_AFTER_MICROS,
          () -> {
            save();
            journal.afterWrites(
                () -> {
                  saveUnderWay = false;
                  saveSoon();
                });
          });
    }
  }
}
