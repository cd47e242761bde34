<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-mllab-experiment">
    <comment>mllab experiment</comment>
    <icon name="mllab"/>
    <glob pattern="*.mllab"/>
  </mime-type>
  <mime-type type="application/x-mllab-lesson">
    <comment>mllab lesson</comment>
    <icon name="mllab"/>
    <glob pattern="*.mllesson"/>
  </mime-type>
</mime-info>
