package dev.edgewise.coordinator.consolidation;

import dev.edgewise.api.internal.ModelInfo;
import java.util.Optional;
import org.apache.commons.math3.util.Precision;

/**
 * The recent error of a model's forecasts, beside that of two simple rules for the same slots. They
 * are what the replay's baselines go by: the last slot, and the mean of the last few.
 */
final class ForecastScore {
  static final int SLOTS_AVERAGED = 12;

  private static final int LEAST_SLOTS = 24;
  private static final double FADE = 0.99;

  /** Enough that an error in the last bits is no loss. */
  private static final int DECIMALS = 4;

  /** One figure for the model and one for each rule. */
  record Figures(double model, double last, double average) {
    static final Figures ZERO = new Figures(0, 0, 0);

    Figures plus(Figures other) {
      return new Figures(model + other.model, last + other.last, average + other.average);
    }

    Figures minus(double value) {
      return new Figures(model - value, last - value, average - value);
    }

    Figures times(double factor) {
      return new Figures(model * factor, last * factor, average * factor);
    }

    Figures squared() {
      return new Figures(model * model, last * last, average * average);
    }
  }

  private Figures squares = Figures.ZERO;
  private double weight;
  private long slots;

  void add(Figures errors) {
    squares = squares.times(FADE).plus(errors.squared());
    weight = FADE * weight + 1;
    slots++;
  }

  /** Compares root mean square errors, with whichever rule has done better. */
  Optional<ModelInfo.Comparison> comparison() {
    if (slots < LEAST_SLOTS) {
      return Optional.empty();
    }
    return Optional.of(
        new ModelInfo.Comparison(
            squares.last() <= squares.average()
                ? "repeating the last slot"
                : "averaging the last " + SLOTS_AVERAGED + " slots",
            rootMean(squares.model()),
            rootMean(Math.min(squares.last(), squares.average()))));
  }

  private double rootMean(double sum) {
    return Precision.round(Math.sqrt(sum / weight), DECIMALS);
  }
}
