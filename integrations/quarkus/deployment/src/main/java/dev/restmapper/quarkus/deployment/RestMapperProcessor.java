package dev.restmapper.quarkus.deployment;

import io.quarkus.arc.deployment.AdditionalBeanBuildItem;
import io.quarkus.bootstrap.classloading.QuarkusClassLoader;
import io.quarkus.deployment.Capabilities;
import io.quarkus.deployment.Capability;
import io.quarkus.deployment.annotations.BuildProducer;
import io.quarkus.deployment.annotations.BuildStep;
import io.quarkus.deployment.builditem.AdditionalIndexedClassesBuildItem;
import io.quarkus.deployment.builditem.FeatureBuildItem;
import io.quarkus.deployment.builditem.nativeimage.ReflectiveClassBuildItem;
import io.quarkus.deployment.metrics.MetricsCapabilityBuildItem;
import io.quarkus.runtime.metrics.MetricsFactory;
import java.util.Optional;

/** Adds the extension's beans. They go by name, as two of them need optional dependencies. */
class RestMapperProcessor {
  private static final String BEANS = "dev.restmapper.quarkus.runtime.";

  @BuildStep
  FeatureBuildItem feature() {
    return new FeatureBuildItem("kubernetes-restmapper");
  }

  @BuildStep
  AdditionalBeanBuildItem beans(
      Capabilities capabilities, Optional<MetricsCapabilityBuildItem> metrics) {
    AdditionalBeanBuildItem.Builder beans =
        AdditionalBeanBuildItem.builder().setUnremovable().addBeanClass(BEANS + "ClientBeans");
    if (metrics.filter(kind -> kind.metricsSupported(MetricsFactory.MICROMETER)).isPresent()) {
      beans.addBeanClass(BEANS + "MapperMeters");
    }
    if (capabilities.isPresent(Capability.SMALLRYE_HEALTH)) {
      beans.addBeanClass(BEANS + "MapperHealth");
    }
    return beans.build();
  }

  /** Quarkus's own extension for the client registers fabric8's models and service providers. */
  @BuildStep
  ReflectiveClassBuildItem discoveryDocuments() throws ClassNotFoundException {
    return ReflectiveClassBuildItem.builder(
            Class.forName("dev.restmapper.internal.wire.Wire").getDeclaredClasses())
        .methods()
        .fields()
        .build();
  }

  /**
   * The SDK makes a condition from the class in an annotation, and quarkus-operator-sdk refuses a
   * class that is not in the index.
   */
  @BuildStep
  void conditions(
      BuildProducer<ReflectiveClassBuildItem> reflective,
      BuildProducer<AdditionalIndexedClassesBuildItem> indexed) {
    if (QuarkusClassLoader.isClassPresentAtRuntime("io.javaoperatorsdk.operator.Operator")) {
      String[] conditions = {
        "dev.restmapper.josdk.KindServedCondition", "dev.restmapper.josdk.KindUsableCondition"
      };
      reflective.produce(ReflectiveClassBuildItem.builder(conditions).build());
      indexed.produce(new AdditionalIndexedClassesBuildItem(conditions));
    }
  }
}
