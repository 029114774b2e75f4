<?xml version="1.0" encoding="UTF-8"?>
<document xmlns:xlink="http://www.w3.org/1999/xlink" name="bund" path="/BMWI/FDB/Content/DE/Adresse" type="gsb:Address">
  <property name="gsb:road" type="String"><value>Am Beispielufer</value></property>
  <property name="gsb:houseId" type="String"><value>7</value></property>
  <property name="gsb:zipCode" type="String"><value>10999</value></property>
  <property name="gsb:city" type="String"><value>Berlin</value></property>
</document>
