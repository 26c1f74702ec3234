package dev.edgewise.learning.advice;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.util.List;
import org.junit.jupiter.api.Test;

class GaussianProcessTest {
  @Test
  void theKernelAndTheExpectedImprovementHaveTheirKnownValues() {
    assertThat(GaussianProcess.matern(1)).isCloseTo(0.523994, within(1e-6));
    assertThat(new GaussianProcess.Belief(3, 1).expectedImprovement(3))
        .isCloseTo(0.398942, within(1e-6));
    assertThat(new GaussianProcess.Belief(1, 0.2).expectedImprovement(1.2))
        .isCloseTo(0.216663, within(1e-6));
  }

  @Test
  void itIsSureNearItsDataAndFallsBackOnTheMeanFarAway() {
    GaussianProcess model =
        GaussianProcess.fit(List.of(new double[] {0}, new double[] {1}), new double[] {1, 3});

    assertThat(model.at(new double[] {1}).mean()).isCloseTo(3, within(0.01));
    assertThat(model.at(new double[] {1}).deviation()).isCloseTo(0.05, within(0.001));
    assertThat(model.at(new double[] {50}).mean()).isCloseTo(2, within(1e-9));
    assertThat(model.at(new double[] {50}).deviation()).isCloseTo(1, within(1e-9));
  }
}
