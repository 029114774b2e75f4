<?xml version="1.0" encoding="UTF-8"?>
<workbook xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main" xmlns:r="http://schemas.openxmlformats.org/officeDocument/2006/relationships"><sheets>
<sheet name="hiddenSheet" sheetId="1" r:id="r1"/>
<sheet name="Organisation Advanced Find View" sheetId="2" r:id="r2"/>
</sheets></workbook>
