package dev.edgewise.api.internal.client;

import static org.assertj.core.api.Assertions.assertThat;

import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Test;

class BoundedConcurrencyTest {
  @Test
  void fewStepsAreOpenAtOnceAndNoneBeginsAfterAFailure() {
    List<Promise<Void>> begun = new ArrayList<>();
    Future<Void> all =
        BoundedConcurrency.run(
            Collections.nCopies(9, "item"),
            2,
            item -> {
              begun.add(Promise.promise());
              return begun.get(begun.size() - 1).future();
            });

    begun.get(0).complete();
    begun.get(1).fail("broken");
    assertThat(all.isComplete()).isFalse();
    begun.get(2).complete();

    assertThat(begun).hasSize(3);
    assertThat(all.cause()).hasMessage("broken");
  }

  @Test
  void stepsThatAreDoneAtOnceDoNotFillTheStack() {
    List<String> items = Collections.nCopies(100_000, "item");

    assertThat(BoundedConcurrency.run(items, 4, item -> Future.succeededFuture()).succeeded())
        .isTrue();
  }
}
