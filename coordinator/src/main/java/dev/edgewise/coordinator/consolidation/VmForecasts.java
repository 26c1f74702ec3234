package dev.edgewise.coordinator.consolidation;

import dev.edgewise.api.internal.ModelInfo;
import dev.edgewise.coordinator.consolidation.ForecastScore.Figures;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Notes what the model and the simple rules expect of one VM before a slot, to score it after. */
final class VmForecasts {
  private record Forecast(long slot, Figures figures) {}

  private final Deque<Double> recent = new ArrayDeque<>();
  private final ForecastScore score = new ForecastScore();
  private @Nullable Forecast pending;

  /** Takes the utilisation of a slot that has ended, and returns the errors if it was forecast. */
  Optional<Figures> settle(long slot, double utilisation) {
    if (recent.size() == ForecastScore.SLOTS_AVERAGED) {
      recent.removeFirst();
    }
    recent.addLast(utilisation);
    Optional<Figures> errors =
        Optional.ofNullable(pending)
            .filter(forecast -> forecast.slot() == slot)
            .map(forecast -> forecast.figures().minus(utilisation));
    errors.ifPresent(score::add);
    return errors;
  }

  /** Does nothing until the rules have all their readings, or they would lose for want of them. */
  void expect(long slot, double ofModel) {
    if (recent.size() == ForecastScore.SLOTS_AVERAGED) {
      double average = recent.stream().mapToDouble(Double::doubleValue).sum() / recent.size();
      pending = new Forecast(slot, new Figures(ofModel, recent.getLast(), average));
    }
  }

  Optional<ModelInfo.Comparison> comparison() {
    return score.comparison();
  }
}
