package dev.restmapper.apps.quarkus;

import dev.restmapper.DynamicRestMapper;
import dev.restmapper.apps.cases.OnTheMock;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.quarkus.test.junit.QuarkusTest;
import jakarta.inject.Inject;
import org.junit.jupiter.api.TestInstance;

/** It inherits the annotation. */
@QuarkusTest
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class SecondMockedCase extends OnTheMock {
  @Inject KubernetesClient client;
  @Inject DynamicRestMapper mapper;

  @Override
  protected KubernetesClient applicationsClient() {
    return client;
  }

  @Override
  protected DynamicRestMapper applicationsMapper() {
    return mapper;
  }
}
