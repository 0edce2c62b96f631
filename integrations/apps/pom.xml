<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.restmapper</groupId>
    <artifactId>kubernetes-restmapper-integrations</artifactId>
    <version>0.3.0</version>
  </parent>

  <artifactId>apps</artifactId>
  <packaging>pom</packaging>
  <description>Applications that add one dependency, and the tests that start them.</description>

  <modules>
    <module>quarkus</module>
    <module>spring</module>
    <module>tests</module>
  </modules>

  <properties>
    <maven.install.skip>true</maven.install.skip>
    <maven.source.skip>true</maven.source.skip>
  </properties>

  <build>
    <finalName>app</finalName>
  </build>
</project>
