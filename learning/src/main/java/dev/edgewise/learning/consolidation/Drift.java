package dev.edgewise.learning.consolidation;

/**
 * Learns how far to trust the VMs' trends over their chains. A chain predicts a return to past
 * levels, which is wrong while demand rises or falls with the day. One VM's trend is too noisy to
 * judge, so the weight is fitted to the sum over all VMs, by least squares.
 */
public final class Drift {
  /** How many numbers it holds. */
  public static final int PARAMETERS = 2;

  private static final double FADE = 0.99;

  private double products;
  private double squares;
  private double slotError;
  private double slotLean;

  /** The faded sums of the fit. */
  public record State(double products, double squares) {}

  public Drift() {}

  public Drift(State state) {
    products = state.products();
    squares = state.squares();
  }

  /** Takes how far one VM's demand, and its trend's forecast, lay above its forecast without it. */
  void add(double error, double lean) {
    slotError += error;
    slotLean += lean;
  }

  /** Learns from all that the VMs' models have added since the last call. */
  public void endSlot() {
    products = FADE * products + slotError * slotLean;
    squares = FADE * squares + slotLean * slotLean;
    slotError = 0;
    slotLean = 0;
  }

  /** Returns 0 to go by the chains alone, and up to 1 to go by the trends alone. */
  public double weight() {
    return squares > 0 ? Math.max(0, Math.min(1, products / squares)) : 0;
  }

  public State state() {
    return new State(products, squares);
  }
}
