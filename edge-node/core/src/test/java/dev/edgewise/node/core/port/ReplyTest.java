package dev.edgewise.node.core.port;

import static org.assertj.core.api.Assertions.assertThat;

import dev.edgewise.api.EdgewiseException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class ReplyTest {
  private final List<String> heard = new ArrayList<>();
  private final Reply<Boolean> done =
      Reply.of(all -> heard.add("ok"), refusal -> heard.add(refusal.getMessage()));

  @Test
  void forAllAnswersAtOnceWithNoItems() {
    Reply.forAll(List.of(), (item, each) -> heard.add("step"), done);

    assertThat(heard).containsExactly("ok");
  }

  @Test
  void forAllWaitsForEveryStepAndGivesTheFirstRefusal() {
    List<Reply<Boolean>> steps = new ArrayList<>();
    Reply.forAll(List.of("a", "b", "c"), (item, each) -> steps.add(each), done);

    steps.get(1).refuse(new EdgewiseException(503, "first"));
    steps.get(0).refuse(new EdgewiseException(503, "second"));
    assertThat(heard).isEmpty();
    steps.get(2).ok(true);
    assertThat(heard).containsExactly("first");
  }
}
