package dev.edgewise.coordinator.consolidation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.edgewise.api.internal.ConsolidationPlan;
import dev.edgewise.api.internal.ConsolidationPlan.Action;
import dev.edgewise.api.internal.ConsolidationPlan.Step;
import io.vertx.core.Future;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import org.junit.jupiter.api.Test;

class PlanExecutionTest {
  @Test
  void takesNoFurtherStepWhileItsNodeMayNotActAsTheCoordinator() {
    Step wake = new Step(Action.WAKE, "spare", null, null);
    Step migrate = new Step(Action.MIGRATE, "spare", "web", "busy");
    ConsolidationPlan.Usage usage = new ConsolidationPlan.Usage(0, 0, 0);
    ConsolidationPlan plan =
        new ConsolidationPlan(List.of(wake, migrate), usage, usage, 0, List.of());
    List<Step> taken = new ArrayList<>();
    Queue<Runnable> heldBack = new ArrayDeque<>();
    PlanExecution run =
        new PlanExecution(
            allowance -> Future.succeededFuture(plan),
            step -> Future.succeededFuture(taken.add(step)),
            heldBack::add,
            10);

    run.plan();
    heldBack.remove().run();

    assertThat(taken).containsExactly(wake);
    assertThat(run.progress().done()).isFalse();

    heldBack.remove().run();

    assertThat(taken).containsExactly(wake, migrate);
    assertThat(run.progress().done()).isTrue();
  }
}
