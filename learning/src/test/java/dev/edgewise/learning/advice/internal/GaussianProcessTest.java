package dev.edgewise.learning.advice.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import org.junit.jupiter.api.Test;

class GaussianProcessTest {
  @Test
  void theKernelAndTheExpectedImprovementHaveTheirKnownValues() {
    assertThat(GaussianProcess.matern(1)).isCloseTo(0.523994, within(1e-6));
    assertThat(new GaussianProcess.Belief(3, 1).expectedImprovement(3))
        .isCloseTo(0.398942, within(1e-6));
    assertThat(new GaussianProcess.Belief(1, 0.04).expectedImprovement(1.2))
        .isCloseTo(0.216663, within(1e-6));
  }

  @Test
  void itIsSureNearItsDataAndFallsBackOnTheMeanFarAway() {
    GaussianProcess process =
        new GaussianProcess(
            (i, j) -> GaussianProcess.matern(Math.abs(i - j)), new double[] {0.0025, 0.0025});
    double[] residuals = process.whiten(new double[] {-1, 1});
    GaussianProcess.Belief prior = new GaussianProcess.Belief(2, 1);
    GaussianProcess.Belief near =
        prior.given(process.whiten(new double[] {GaussianProcess.matern(1), 1}), residuals);

    assertThat(near.mean()).isCloseTo(3, within(0.01));
    assertThat(Math.sqrt(near.variance())).isCloseTo(0.05, within(0.001));
    assertThat(prior.given(process.whiten(new double[2]), residuals)).isEqualTo(prior);
  }
}
