package dev.edgewise.learning.uplink;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;

/** Relative value iteration over all the queue lengths of one pico with independent channels. */
final class ValueIteration {
  /*
   * A state is the queues after a decision, as digits: the users' first, the backhaul's last. For
   * any values V, the least and greatest of TV - V over the states enclose the long-run cost, so
   * the answer is a certificate wherever the iteration stops. Arrivals and drain act on one digit
   * each, and are averaged one digit at a time.
   */

  static final int MAX_STATES = 100_000;
  private static final int MAX_TABLE = 4_000_000;
  private static final int MAX_SWEEPS = 20_000;
  private static final double TOLERANCE = 0.001;

  /** Below 1, so that a periodic chain converges too. */
  private static final double DAMPING = 0.9;

  private final Scenario.Station station;
  private final Pico pico;
  private final List<Channel.Independent> channels;
  private final int[] strides;
  private final int states;
  private final double[] values;
  private final double[] holding;

  /** Encloses a long-run mean cost. */
  record Bracket(double low, double high) {
    boolean isTight() {
      return high - low < TOLERANCE;
    }
  }

  ValueIteration(Scenario.Station station) {
    this.station = station;
    pico = station.pico();
    channels = station.users().stream().map(user -> (Channel.Independent) user.channel()).toList();
    states = (int) states(pico);
    strides = new int[pico.users() + 1];
    strides[0] = 1;
    for (int user = 0; user < pico.users(); user++) {
      strides[user + 1] = strides[user] * (pico.queueLimit() + 1);
    }
    values = new double[states];
    holding = new double[states];
    for (int state = 0; state < states; state++) {
      holding[state] = pico.costs().backhaul() * backhaul(state);
      for (int user = 0; user < pico.users(); user++) {
        holding[state] += pico.weights().get(user) * queue(state, user);
      }
    }
  }

  static double states(Pico pico) {
    return Math.pow(pico.queueLimit() + 1, pico.users()) * (pico.backhaulLimit() + 1);
  }

  /**
   * Encloses the least cost when each joint transmission pays a price, which may be infinite. It
   * starts from the last call's values, and stops after about this many steps of arithmetic.
   */
  Bracket optimum(double price, long work) {
    int options = channels.stream().mapToInt(channel -> channel.states().size()).sum();
    int[] owners = new int[options];
    double[] chances = new double[options];
    List<Channel.Rates> rates = new ArrayList<>();
    for (int user = 0; user < pico.users(); user++) {
      Channel.Independent channel = channels.get(user);
      for (int index = 0; index < channel.states().size(); index++) {
        owners[rates.size()] = user;
        chances[rates.size()] = channel.chances().chance(index);
        rates.add(channel.states().get(index));
      }
    }
    double[] outcomes = new double[options];
    int[] order = IntStream.range(0, options).toArray();
    double[] left = new double[pico.users()];
    return iterate(
        state -> {
          Arrays.setAll(outcomes, option -> best(state, owners[option], rates.get(option), price));
          sort(order, outcomes);
          // In rising order, an outcome is the least if no other user has drawn an earlier one.
          Arrays.fill(left, 1);
          double mean = 0;
          for (int option : order) {
            double chance = chances[option];
            for (int user = 0; user < left.length; user++) {
              chance *= user == owners[option] ? 1 : left[user];
            }
            mean += chance * outcomes[option];
            left[owners[option]] -= chances[option];
          }
          return mean;
        },
        (long) options * (options + pico.users()),
        work);
  }

  /**
   * Encloses the cost of a controller that has stopped learning; none if its table is too large.
   */
  Optional<Bracket> evaluate(Controller controller, boolean permitted, long work) {
    double combinations =
        channels.stream()
            .mapToDouble(channel -> channel.states().size())
            .reduce(1, (a, b) -> a * b);
    if (combinations * states > MAX_TABLE) {
      return Optional.empty();
    }
    int draws = (int) combinations;
    double[] chances = new double[draws];
    int[] next = new int[states * draws];
    double[] power = new double[states];
    for (int draw = 0; draw < draws; draw++) {
      List<Channel.Rates> rates = new ArrayList<>();
      chances[draw] = 1;
      int digits = draw;
      for (Channel.Independent channel : channels) {
        int index = digits % channel.states().size();
        digits /= channel.states().size();
        rates.add(channel.states().get(index));
        chances[draw] *= channel.chances().chance(index);
      }
      for (int state = 0; state < states; state++) {
        Grant grant = controller.offer(report(state, rates)).grant(permitted);
        next[state * draws + draw] =
            after(state, grant.user(), grant.packets(), grant.mode() == Grant.Mode.JOINT);
        power[state] += grant.mode() == Grant.Mode.IDLE ? 0 : chances[draw] * pico.costs().power();
      }
    }
    return Optional.of(
        iterate(
            state -> {
              double mean = power[state];
              for (int draw = 0; draw < draws; draw++) {
                mean += chances[draw] * values[next[state * draws + draw]];
              }
              return mean;
            },
            draws,
            work));
  }

  private Bracket iterate(IntToDoubleFunction decision, long stepsPerDecision, long work) {
    long stepsPerState =
        stepsPerDecision
            + station.drain().size()
            + station.users().stream().mapToInt(user -> user.arrivals().size()).sum();
    long sweeps = Math.min(MAX_SWEEPS, work / (stepsPerState * states));
    Bracket bracket = new Bracket(0, Double.POSITIVE_INFINITY);
    for (long sweep = 0; sweep < sweeps && !bracket.isTight(); sweep++) {
      double[] ahead = new double[states];
      Arrays.setAll(ahead, decision);
      ahead = beforeDrain(ahead);
      for (int user = 0; user < pico.users(); user++) {
        ahead = beforeArrivals(ahead, user);
      }
      double low = Double.POSITIVE_INFINITY;
      double high = Double.NEGATIVE_INFINITY;
      double empty = ahead[0] - values[0];
      for (int state = 0; state < states; state++) {
        double gain = holding[state] + ahead[state] - values[state];
        low = Math.min(low, gain);
        high = Math.max(high, gain);
        values[state] += DAMPING * (gain - empty);
      }
      bracket = new Bracket(low, high);
    }
    return bracket;
  }

  private double[] beforeDrain(double[] after) {
    double[] before = new double[states];
    for (int drain = 0; drain < station.drain().size(); drain++) {
      double chance = station.drain().chance(drain);
      for (int state = 0; chance > 0 && state < states; state++) {
        before[state] +=
            chance * after[state - Math.min(drain, backhaul(state)) * strides[pico.users()]];
      }
    }
    return before;
  }

  private double[] beforeArrivals(double[] after, int user) {
    double[] before = new double[states];
    Distribution arrivals = station.users().get(user).arrivals();
    for (int count = 0; count < arrivals.size(); count++) {
      double chance = arrivals.chance(count);
      for (int state = 0; chance > 0 && state < states; state++) {
        int admitted = Math.min(count, pico.queueLimit() - queue(state, user));
        before[state] +=
            chance
                * (pico.costs().drop() * (count - admitted)
                    + after[state + admitted * strides[user]]);
      }
    }
    return before;
  }

  private double best(int state, int user, Channel.Rates rates, double price) {
    int queue = queue(state, user);
    double local = values[after(state, user, Math.min(queue, rates.local()), false)];
    double joint =
        price
            + values[
                after(state, user, pico.forwarded(queue, rates.joint(), backhaul(state)), true)];
    return Math.min(values[state], pico.costs().power() + Math.min(local, joint));
  }

  private Report report(int state, List<Channel.Rates> rates) {
    Report.User[] users = new Report.User[pico.users()];
    Arrays.setAll(
        users,
        user ->
            new Report.User(
                queue(state, user), 0, rates.get(user).local(), rates.get(user).joint()));
    return new Report(List.of(users), backhaul(state), 0);
  }

  private int after(int state, int user, int packets, boolean joint) {
    return state - packets * strides[user] + (joint ? packets * strides[pico.users()] : 0);
  }

  private int queue(int state, int user) {
    return state / strides[user] % (pico.queueLimit() + 1);
  }

  private int backhaul(int state) {
    return state / strides[pico.users()];
  }

  // By insertion, since neighbouring states have nearly the same order.
  private static void sort(int[] order, double[] keys) {
    for (int end = 1; end < order.length; end++) {
      int moved = order[end];
      int place = end;
      for (; place > 0 && keys[order[place - 1]] > keys[moved]; place--) {
        order[place] = order[place - 1];
      }
      order[place] = moved;
    }
  }
}
