package dev.edgewise.benchmarks;

import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import org.junit.jupiter.api.Test;

class PackageCyclesTest {
  @Test
  void noPackageIsInACycle() {
    JavaClasses written =
        new ClassFileImporter()
            .withImportOption(location -> !location.contains("/jmh_generated/"))
            .importPackages("dev.edgewise.benchmarks");

    slices().matching("dev.edgewise.(**)").should().beFreeOfCycles().check(written);
  }
}
