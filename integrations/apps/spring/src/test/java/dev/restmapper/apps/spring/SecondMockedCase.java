package dev.restmapper.apps.spring;

import org.junit.jupiter.api.TestInstance;

/** With one instance for all tests, Spring starts the application before any {@code BeforeAll}. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class SecondMockedCase extends MockedCase {}
