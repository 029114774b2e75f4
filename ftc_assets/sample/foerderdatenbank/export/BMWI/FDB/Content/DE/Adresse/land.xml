<?xml version="1.0" encoding="UTF-8"?>
<document xmlns:xlink="http://www.w3.org/1999/xlink" name="land" path="/BMWI/FDB/Content/DE/Adresse" type="gsb:Address">
  <property name="gsb:road" type="String"><value>Musterallee</value></property>
  <property name="gsb:houseId" type="String"><value>7</value></property>
  <property name="gsb:zipCode" type="String"><value>34999</value></property>
  <property name="gsb:city" type="String"><value>Musterau</value></property>
</document>
