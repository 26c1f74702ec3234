package dev.edgewise.node.core.home;

import dev.edgewise.node.core.function.Definitions;
import dev.edgewise.node.core.peers.PeerCalls;
import dev.edgewise.node.core.port.Reply;
import dev.edgewise.node.model.function.FunctionQueries;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * Has a node start an instance, once this home's calls have lost as much time to its being cold as
 * the start takes. No single call would ever find the start worth its own wait.
 */
public final class WarmUps {
  /* This is the rule for renting or buying (Karlin and others, 1988). For one function and one node, the
   * time lost and the start come to at most twice the better of starting at once and never. */

  private static final int MAX_TALLIES = 4_096;

  private record Place(long function, String node) {}

  private final PeerCalls calls;
  private final Map<Place, Long> lostMicros = new LinkedHashMap<>(16, 0.75f, true);

  public WarmUps(PeerCalls calls) {
    this.calls = calls;
  }

  /** Notes that a call would have ended so much sooner on a node, had that been warm. */
  void lost(long micros, Definitions.Deployed function, String node, long coldMicros) {
    Place place = new Place(function.key(), node);
    if (lostMicros.merge(place, micros, Long::sum) >= coldMicros) {
      lostMicros.remove(place);
      calls.ask(
          node,
          new FunctionQueries.Warm(function.current().tenant(), function.current().name()),
          Reply.ignored());
    } else if (lostMicros.size() > MAX_TALLIES) {
      lostMicros.remove(lostMicros.keySet().iterator().next());
    }
  }
}
