package dev.edgewise.algorithms.spin.lp;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.ojalgo.optimisation.Optimisation;
import org.ojalgo.optimisation.linear.LinearSolver;
import org.ojalgo.structure.Mutate2D;

/**
 * Splits each group over its options, in fractions that sum to 1, to keep the load on devices low.
 * Only devices that some option loads get a row, and those that all options load alike share one.
 * An answer is empty if the solver fails.
 */
public final class LoadProgram {
  private static final int MAX_PIVOTS = 5_000;
  private static final double SLACK = 1e-7;
  private static final double TOLERANCE = 1e-4;

  /**
   * The least load of the busiest device.
   *
   * @param prices the dual solution, by device; one that is absent has the price 0
   */
  public record Peak(double value, Map<Integer, Double> prices) {}

  private record Term(int option, double load) {}

  private final long[] baseLoad;
  private final List<Integer> groupOfOption = new ArrayList<>();
  private final SortedMap<Integer, List<Term>> termsByDevice = new TreeMap<>();
  private int groups;
  // The solver's tolerances are absolute, so it is given loads of at most 1.
  private double unit = 1;

  /** Each device starts with its base load. */
  public LoadProgram(long[] baseLoad) {
    this.baseLoad = baseLoad;
  }

  /** Returns the option's number. Groups count from 0, and each needs an option. */
  public int addOption(int group) {
    groups = Math.max(groups, group + 1);
    groupOfOption.add(group);
    return groupOfOption.size() - 1;
  }

  /** At most once for each option and device. */
  public void addLoad(int option, int device, double load) {
    termsByDevice.computeIfAbsent(device, unused -> new ArrayList<>()).add(new Term(option, load));
    unit = Math.max(unit, load);
  }

  public Optional<Peak> leastPeak() {
    List<Integer> rows = rows();
    double floor = rows.stream().mapToDouble(device -> (double) baseLoad[device]).max().orElse(0);
    int rise = groupOfOption.size();
    double[] objective = new double[rise + 1];
    objective[rise] = 1;
    LinearSolver.Builder builder = LinearSolver.newBuilder(objective);
    Mutate2D loads = constrain(builder, rows, floor);
    for (int row = 0; row < rows.size(); row++) {
      loads.set(row, rise, -1.0);
    }
    LinearSolver solver = solver(builder);
    Optimisation.Result result = solver.solve();
    if (!isSound(result)) {
      return Optional.empty();
    }
    Map<Integer, Double> prices = new TreeMap<>();
    for (int row = 0; row < rows.size(); row++) {
      prices.put(rows.get(row), Math.abs(solver.getDualMultiplier(row)));
    }
    return Optional.of(new Peak(floor + unit * result.doubleValue(rise), prices));
  }

  /** Each option's fraction, at the least cost that keeps every load within the peak. */
  public Optional<double[]> cheapest(double peak, double[] costs) {
    double dearest = Arrays.stream(costs).max().orElseThrow();
    LinearSolver.Builder builder =
        LinearSolver.newBuilder(Arrays.stream(costs).map(cost -> cost / dearest).toArray());
    constrain(builder, rows(), peak + SLACK * unit);
    Optimisation.Result result = solver(builder).solve();
    return isSound(result)
        ? Optional.of(IntStream.range(0, costs.length).mapToDouble(result::doubleValue).toArray())
        : Optional.empty();
  }

  /** Of the devices that are loaded alike, the one with the most base load. */
  private List<Integer> rows() {
    Map<List<Term>, Integer> busiest = new LinkedHashMap<>();
    termsByDevice.forEach(
        (device, terms) ->
            busiest.merge(terms, device, (a, b) -> baseLoad[b] > baseLoad[a] ? b : a));
    return List.copyOf(busiest.values());
  }

  private Mutate2D constrain(LinearSolver.Builder builder, List<Integer> rows, double peak) {
    double[] ones = new double[groups];
    Arrays.fill(ones, 1);
    Mutate2D sums = builder.equalities(ones);
    for (int option = 0; option < groupOfOption.size(); option++) {
      sums.set(groupOfOption.get(option).intValue(), option, 1.0);
    }
    Mutate2D loads =
        builder.inequalities(
            rows.stream().mapToDouble(device -> (peak - baseLoad[device]) / unit).toArray());
    for (int row = 0; row < rows.size(); row++) {
      for (Term term : requireNonNull(termsByDevice.get(rows.get(row)))) {
        loads.set(row, term.option(), term.load() / unit);
      }
    }
    return loads;
  }

  private static LinearSolver solver(LinearSolver.Builder builder) {
    Optimisation.Options options = new Optimisation.Options();
    // Counted in pivots and not in time, so that a seed gives the same answer on any machine.
    options.iterations_abort = MAX_PIVOTS;
    return builder.build(options);
  }

  private boolean isSound(Optimisation.Result result) {
    if (!result.getState().isOptimal()) {
      return false;
    }
    double[] sums = new double[groups];
    for (int option = 0; option < groupOfOption.size(); option++) {
      sums[groupOfOption.get(option)] += result.doubleValue(option);
    }
    return Arrays.stream(sums).allMatch(sum -> Math.abs(sum - 1) < TOLERANCE);
  }
}
