<?xml version="1.0" encoding="UTF-8"?>
<document xmlns:xlink="http://www.w3.org/1999/xlink" name="land" path="/BMWI/FDB/Content/DE/ExternerLink" type="gsb:ExternalLink">
  <property name="gsb:url" type="String"><value>https://www.land.example/</value></property>
</document>
