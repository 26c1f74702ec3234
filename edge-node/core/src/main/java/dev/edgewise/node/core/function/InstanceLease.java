package dev.edgewise.node.core.function;

import static java.util.Objects.requireNonNull;

import dev.edgewise.node.core.port.Driver;
import dev.edgewise.node.model.run.Assignment;
import java.util.function.Consumer;

/** An instance in the hands of one call. */
final class InstanceLease implements Call.Lease {
  /** The steps that are the function's to take. */
  interface Host {
    void freed(Instance instance, boolean answered);

    void review();

    void reviewSoon();
  }

  private final Instance instance;
  private final Assignment call;
  private final Host host;
  private boolean over;

  InstanceLease(Instance instance, Assignment call, Host host) {
    this.instance = instance;
    this.call = call;
    this.host = host;
  }

  @Override
  public void start(Consumer<Driver.Ending> ended) {
    instance.call(
        call,
        ending -> {
          over = true;
          // Free before the worker hears, or the next call would start another instance.
          host.freed(
              instance, ending instanceof Driver.Answered || ending instanceof Driver.Produced);
          ended.accept(ending);
          host.review();
        });
  }

  @Override
  public void giveBack() {
    host.freed(instance, false);
    host.reviewSoon();
  }

  /** Nothing else would end the work, since a server goes on when its client leaves. */
  @Override
  public void abort(boolean timedOut) {
    if (!over) {
      // One caller's impatience is no fault of the function's, for which all others would wait.
      boolean hung =
          timedOut
              && requireNonNull(call.spec().timeout())
                      .compareTo(instance.definition.spec().timeout())
                  >= 0;
      instance.stop(hung ? "did not answer a call within its timeout" : null);
      host.reviewSoon();
    }
  }
}
