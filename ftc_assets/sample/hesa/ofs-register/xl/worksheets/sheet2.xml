<?xml version="1.0" encoding="UTF-8"?>
<worksheet xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"><sheetData>
<row><c t="str"><v>Provider’s legal name</v></c><c t="str"><v>Provider’s UKPRN</v></c></row>
<row><c t="str"><v>Thameside Business Academy</v></c><c><v>19900018</v></c></row>
</sheetData></worksheet>
