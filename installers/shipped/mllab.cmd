@"%~dp0..\runtime\python.exe" "%~dp0..\runtime\start.py" %*
