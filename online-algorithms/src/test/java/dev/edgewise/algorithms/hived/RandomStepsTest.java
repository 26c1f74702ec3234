package dev.edgewise.algorithms.hived;

import static dev.edgewise.algorithms.hived.Invariants.check;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Random requests, releases, faults and restarts. {@code -Dedgewise.steps=1000000} runs more. */
class RandomStepsTest {
  private static final int STEPS = Integer.getInteger("edgewise.steps", 15_000);
  private static final int STEPS_PER_LAYOUT = 500;

  @Test
  void noStepBreaksAnInvariant() {
    Map<String, Integer> seen = new TreeMap<>();
    for (int seed = 0; seed < STEPS / STEPS_PER_LAYOUT; seed++) {
      try {
        Walk walk = new Walk(seed, seen);
        IntStream.range(0, STEPS_PER_LAYOUT).forEach(walk::step);
      } catch (AssertionError | RuntimeException failure) {
        throw new AssertionError("seed " + seed, failure);
      }
    }
    System.out.printf("%,d steps: %s%n", STEPS, seen);
    assertThat(seen).containsKeys("Bind", "Preempt", "Wait", "Never", "chosen", "restart", "fault");
  }

  private static final class Walk {
    private final Random random;
    private final Map<String, Integer> seen;
    private final Layout layout;
    private final boolean faulty;
    private final Set<String> bad = new HashSet<>();
    private final Map<String, Allocation> running = new LinkedHashMap<>();
    private final List<GangRequest> asked = new ArrayList<>();

    /** Without faults, each tenant's guaranteed gangs also run with the hardware to themselves. */
    private final Map<String, CellAllocator> alone = new HashMap<>();

    private CellAllocator shared;

    Walk(int seed, Map<String, Integer> seen) {
      this.random = new Random(new SplittableRandom(seed).nextLong());
      this.seen = seen;
      this.layout = Layouts.random(random);
      this.faulty = seed % 2 == 0;
      this.shared = Layouts.healthy(layout);
      for (Layout.Tenant tenant : layout.tenants()) {
        alone.put(tenant.name(), Layouts.healthy(new Layout(layout.hardware(), List.of(tenant))));
      }
    }

    void step(int number) {
      int kind = random.nextInt(100);
      if (kind < 25 && !asked.isEmpty()) {
        release(any(asked).id());
      } else if (kind < 45 && !asked.isEmpty()) {
        request(any(asked));
      } else if (kind < 52 && faulty) {
        String node = any(layout.nodes());
        boolean healthy = bad.remove(node) || random.nextBoolean() || !bad.add(node);
        shared.setHealthy(node, healthy);
        seen.merge("fault", 1, Integer::sum);
      } else if (kind < 53 && faulty) {
        restart();
      } else if (kind < 63 && faulty) {
        choose("g" + number);
      } else {
        Layout.Tenant tenant = any(layout.tenants());
        boolean pinned = !tenant.pinnedIds().isEmpty() && random.nextInt(4) == 0;
        request(
            new GangRequest(
                "g" + number,
                tenant.name(),
                random.nextInt(-1, 3),
                random.ints(random.nextInt(1, 4), 1, random.nextInt(2, 6)).boxed().toList(),
                null,
                pinned ? any(tenant.pinnedIds()) : null));
      }
      Invariants.checkCells(shared.cluster());
      checkGangsAreWhole();
    }

    private void request(GangRequest gang) {
      Outcome outcome = shared.request(gang);
      note(gang, outcome);
      check(shared.refusal(gang).isPresent() == outcome instanceof Outcome.Never, "refusals agree");
      if (gang.guaranteed() && !faulty) {
        CellAllocator own = alone.get(gang.tenant());
        Outcome there = own.request(gang);
        if (outcome instanceof Outcome.Preempt preempt) {
          preempt.victims().forEach(this::release);
          outcome = shared.request(gang);
          note(gang, outcome);
          there = own.request(gang);
        }
        check(
            outcome.getClass() == there.getClass()
                && shared.view(gang.tenant()).equals(own.view(gang.tenant())),
            "a tenant fares as it would alone");
      }
    }

    private void choose(String id) {
      TenantView view = shared.view(any(layout.tenants()).name());
      if (view.pools().isEmpty()) {
        return;
      }
      TenantView.Pool pool = any(view.pools());
      List<List<Integer>> ids =
          pool.devices()
              .filter(device -> device.usable() && random.nextBoolean())
              .map(device -> List.of(device.id()))
              .toList();
      if (!ids.isEmpty()) {
        GangRequest gang =
            new GangRequest(
                id,
                view.tenant(),
                0,
                Collections.nCopies(ids.size(), 1),
                null,
                pool.pinned() ? pool.name() : null);
        Outcome outcome = shared.request(gang, ids);
        check(
            outcome instanceof Outcome.Bind || outcome instanceof Outcome.Preempt,
            "usable devices can be had");
        note(gang, outcome);
        seen.merge("chosen", 1, Integer::sum);
      }
    }

    private void note(GangRequest gang, Outcome outcome) {
      seen.merge(outcome.getClass().getSimpleName(), 1, Integer::sum);
      if (outcome instanceof Outcome.Bind bind) {
        Allocation earlier = running.put(gang.id(), bind.allocation());
        check(
            earlier == null
                ? bind.allocation().members().stream()
                    .noneMatch(member -> bad.contains(member.node()))
                : earlier.equals(bind.allocation()),
            "a gang starts on healthy nodes and stays there");
      } else if (outcome instanceof Outcome.Preempt preempt) {
        for (String id : preempt.victims()) {
          GangRequest victim = running.get(id).gang();
          check(
              victim.priority() < gang.priority()
                  && (!victim.guaranteed() || victim.tenant().equals(gang.tenant())),
              "victims are opportunistic, or the tenant's own of lower priority");
        }
      }
      if (!(outcome instanceof Outcome.Never) && !asked.contains(gang)) {
        asked.add(gang);
      }
    }

    private void release(String id) {
      shared.release(id);
      alone.values().forEach(own -> own.release(id));
      running.remove(id);
      asked.removeIf(gang -> gang.id().equals(id));
    }

    private void restart() {
      shared = Layouts.healthy(layout);
      bad.forEach(node -> shared.setHealthy(node, false));
      List<Allocation> saved = new ArrayList<>(running.values());
      Collections.shuffle(saved, random);
      for (Allocation allocation : saved) {
        check(
            shared.restore(allocation) instanceof Outcome.Bind bind
                && bind.allocation().equals(allocation),
            "a restart on the same layout changes no allocation");
      }
      seen.merge("restart", 1, Integer::sum);
    }

    private void checkGangsAreWhole() {
      for (Allocation allocation : running.values()) {
        int found = 0;
        for (Allocation.Member member : allocation.members()) {
          for (int index : Set.copyOf(member.devices())) {
            CellTree device =
                shared.cluster().device(allocation.deviceType(), member.node(), index);
            found += allocation.gang().equals(device.running) ? 1 : 0;
          }
        }
        check(found == allocation.gang().devices(), "a running gang has all its devices to itself");
      }
      check(
          shared.cluster().chains().stream()
                  .flatMap(chain -> chain.tops.stream())
                  .flatMap(top -> top.devices.stream())
                  .filter(device -> device.running != null)
                  .count()
              == running.values().stream().mapToInt(each -> each.gang().devices()).sum(),
          "no device leaks");
    }

    private <T> T any(List<T> items) {
      return items.get(random.nextInt(items.size()));
    }
  }
}
